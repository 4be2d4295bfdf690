#include <fmt/core.h>

#include <algorithm>

#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"

namespace ulpscope::diff {
namespace {

/// `which` says whose differences they are, such as " in 'force'".
Statement assessment_about(const DiffResult& result, const std::string& which) {
  const auto reason = result.evidence ? ": " + printable(result.evidence->text) : "";
  if (result.assessment == rounding_sized) {
    return {Tone::plain, fmt::format("The differences{} look like rounding{}.", which, reason)};
  }
  if (result.assessment == beyond_rounding) {
    return {Tone::bad,
            fmt::format("The differences{} look like more than rounding{}.", which, reason)};
  }
  return {Tone::notable,
          fmt::format("It is unclear whether the differences{} are rounding{}.", which, reason)};
}

std::string jump_sentence(const Record& record) {
  const DiffResult* result = result_at_jump(record);
  const Jump& jump = *record.series->jump;
  if (jump.before <= 0) {
    return fmt::format(" The error jumps at '{}', from none to {} of the largest value.",
                       label_of(*result), share_text(jump.after));
  }
  return fmt::format(
      " The error jumps {}-fold at '{}', from at most {} of the largest value to {}.",
      amount_text(jump.after / jump.before), label_of(*result), share_text(jump.before),
      share_text(jump.after));
}

/// Such as " Of the others that differ, 5 look like rounding and 2 are unclear."
std::string others_sentence(const Record& record, const DiffResult& leading) {
  std::vector<std::string> parts;
  for (const auto& [assessment, one, many] :
       {std::tuple{beyond_rounding, "looks like more than rounding",
                   "look like more than rounding"},
        {unclear, "is unclear", "are unclear"},
        {rounding_sized, "looks like rounding", "look like rounding"}}) {
    const auto count = std::ranges::count(record.results, std::optional<std::string>(assessment),
                                          &DiffResult::assessment) -
                       (leading.assessment == assessment ? 1 : 0);
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", with_commas(count), count == 1 ? one : many));
    }
  }
  return parts.empty() ? "" : fmt::format(" Of the others that differ, {}.", listed(parts));
}

}  // namespace

Statement assessment_of(const DiffResult& result) { return assessment_about(result, ""); }

std::optional<Statement> assessment_of(const Record& record) {
  const auto concern = [](const DiffResult& result) {
    return std::pair(concern_of(result), result.max_scaled_error);
  };
  const auto worst = std::ranges::max_element(record.results, {}, concern);
  if (worst == record.results.end() || concern_of(*worst) == 0) {
    return std::nullopt;
  }
  const DiffResult* at_jump = result_at_jump(record);
  const DiffResult& leading =
      at_jump != nullptr && concern_of(*at_jump) == concern_of(*worst) ? *at_jump : *worst;
  const auto assessed =
      std::ranges::count_if(record.results, [](const auto& one) { return concern_of(one) > 0; });
  if (leading.assessment == rounding_sized && assessed > 1) {
    return Statement{Tone::plain,
                     fmt::format("The differences look like rounding in all {} arrays that differ: "
                                 "they are small against the data, and none stands out.",
                                 with_commas(assessed))};
  }
  const bool is_named = record.results.size() > 1 || record.folders;
  auto statement = assessment_about(leading, is_named ? " in '" + label_of(leading) + "'" : "");
  statement.text +=
      result_at_jump(record) != nullptr ? jump_sentence(record) : others_sentence(record, leading);
  return statement;
}

}  // namespace ulpscope::diff
