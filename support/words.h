#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

/// Splits a command or flags at spaces, except within single or double quotes, which are dropped.
/// Nothing is expanded. Throws if a quote is left open.
std::vector<std::string> split_words(std::string_view text);

}  // namespace ulpscope
