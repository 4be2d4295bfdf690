#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

enum class Backslash : std::uint8_t { stays, escapes };

/// Splits a command or flags at spaces, except within single or double quotes, which are dropped.
/// Nothing is expanded. Throws if a quote is left open.
std::vector<std::string> split_words(std::string_view text, Backslash backslash = Backslash::stays);

}  // namespace ulpscope
