#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

inline constexpr std::string_view whitespace = " \t\r\n\v\f";

/// The non-empty pieces of `text` between any of the `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators = whitespace);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// Users' text made fit for one line of a message: shortened, with control bytes escaped.
std::string excerpt(std::string_view text);

/// 1234567 as "1,234,567", whatever the locale.
std::string with_commas(unsigned long long number);

}  // namespace ulpscope
