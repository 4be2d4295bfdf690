#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Counts, lists and figures, worded in the same way in every report.
namespace ulpscope {

/// Such as "1 case" and "2,000 cases".
std::string counted(unsigned long long count, std::string_view noun);

/// Such as "a, b and c", or "a, b, c and 9 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 4);

/// With a capital and a full stop.
std::string as_sentence(std::string text);

/// Three significant digits, rounded up as the published tables of errors are.
std::string describe_ulps(double ulps);

/// A percentage that shows 0 or 100 only when it is exactly that.
std::string describe_share(std::uint64_t part, std::uint64_t whole);

}  // namespace ulpscope
