#include "src/commands/diff/continuum.h"

#include <algorithm>
#include <map>

#include "src/commands/diff/record/words.h"

namespace ulpscope::diff {
namespace {

using Members = std::vector<std::size_t>;

/// Those whose errors rise from the smallest with no gap. Empty unless they are many, begin with
/// rounding, and are mostly not beyond it.
Members continuum_among(const std::vector<DiffResult>& results, Members members) {
  constexpr double widest_gap = 3;
  constexpr double largest_error = 0.01;
  constexpr std::ptrdiff_t many = 16;
  const auto error = [&](std::size_t index) { return results[index].max_scaled_error; };
  std::ranges::sort(members, {}, error);
  const auto gap = std::ranges::adjacent_find(members, [&](std::size_t lower, std::size_t upper) {
    return results[upper].assessment != rounding_sized &&
           error(upper) > std::min(widest_gap * error(lower), largest_error);
  });
  members.erase(gap == members.end() ? gap : gap + 1, members.end());
  const auto count = [&](std::string_view assessment) {
    return std::ranges::count_if(
        members, [&](std::size_t index) { return results[index].assessment == assessment; });
  };
  const bool is_tail = count(unclear) >= std::max(many, 2 * count(beyond_rounding));
  return is_tail && count(rounding_sized) > 0 ? members : Members{};
}

/// Whether only the size of its differences speaks against rounding.
bool shows_no_cause(const DiffResult& result) {
  return (result.evidence->kind == "outliers" || result.evidence->kind == "large") &&
         std::ranges::all_of(result.hints, [](const DiffHint& hint) {
           return hint.kind == "one-way" || hint.kind.ends_with("-sized");
         });
}

}  // namespace

std::vector<bool> excuse_continuum(std::vector<DiffResult>& results) {
  std::map<std::pair<std::string, std::string>, Members> by_file_and_format;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const DiffResult& result = results[index];
    const auto format = result.evidence ? result.evidence->format.value_or("") : "";
    if (result.max_scaled_error > 0 && result.scale > 0 && (format == "f32" || format == "f64")) {
      by_file_and_format[{result.file.value_or(""), format}].push_back(index);
    }
  }
  std::vector<bool> is_in_range(results.size());
  for (const auto& [key, members] : by_file_and_format) {
    for (const auto index : continuum_among(results, members)) {
      DiffResult& result = results[index];
      if (result.assessment == beyond_rounding && !shows_no_cause(result)) {
        continue;
      }
      is_in_range[index] = true;
      if (result.assessment == beyond_rounding) {
        result.assessment = unclear;
        result.evidence->kind = "continuum";
        result.evidence->text =
            "they are large for rounding, but the file's other arrays differ by every size from "
            "rounding up to this, as they do when many steps have amplified rounding or a small "
            "fault";
      }
    }
  }
  return is_in_range;
}

}  // namespace ulpscope::diff
