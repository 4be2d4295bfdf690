#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/commands/common/replay.h"
#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/spread.h"
#include "src/commands/diff/record/words.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

using Words = std::vector<std::string>;
using Results = std::vector<const DiffResult*>;

/// The run's command without the options in `dropped`, and with `added`. Empty if it cannot be
/// repeated: the record lacks the options, a file was a pipe, or a name cannot be shown.
std::string repeated_command(const Record& record, const Words& dropped, const Words& added) {
  const auto is_lost = [](const std::string& path) {
    return path.starts_with('-') || path.starts_with("/dev/") || path.starts_with("/proc/");
  };
  if (!record.options || is_lost(record.request.a) || is_lost(record.request.b)) {
    return "";
  }
  Words words{"diff", record.request.a, record.request.b};
  for (const auto& option : *record.options) {
    const auto name = option.substr(0, option.find('='));
    const auto value = option.substr(std::min(name.size() + 1, option.size()));
    if (std::ranges::count(dropped, name) != 0) {
      continue;
    }
    if (value.starts_with('-')) {
      words.push_back(option);
    } else {
      words.insert(words.end(), {name, value});
    }
  }
  words.insert(words.end(), added.begin(), added.end());
  const auto command = command_text(words);
  return printable(command) == command ? command : "";
}

/// Whether the result has a rounding-sized part, and a tolerance is applied to it as it is written.
bool can_be_tolerated(const DiffResult* result) {
  return result->suggested_tolerance && !result->packed && count_of(*result, "class-change") == 0 &&
         result->name.find('@') == std::string::npos;
}

/// One option for all variables, or one for each if that would be far too wide for some. Empty if
/// that takes too many, or a name is a pattern.
Words options_for(const Record& record, const Results& changed,
                  std::optional<double> Tolerance::* limit) {
  constexpr std::size_t most_named = 6;
  std::map<std::string, double> limits;
  double widest = 0;
  for (const DiffResult* result : changed) {
    const double own = (*result->suggested_tolerance.*limit).value_or(0);
    limits[result->name] = std::max(limits[result->name], own);
    widest = std::max(widest, own);
  }
  const auto suits = [&](const DiffResult& result, double value) {
    const double own = (result.suggested_tolerance.value_or(Tolerance{}).*limit).value_or(0);
    const double size = limit == &Tolerance::atol ? result.scale : 1;
    return value <= std::max(4 * own, largest_small_share * size);
  };
  if (widest == 0 || std::ranges::all_of(record.results, [&](const DiffResult& result) {
        return !holds_floats(result) || suits(result, widest);
      })) {
    return {option_for(limit), fmt::to_string(widest)};
  }
  Words words;
  for (const auto& [name, value] : limits) {
    if (limits.size() > most_named || name.empty() || name.find_first_of("*?[\\") != name.npos) {
      return {};
    }
    words.insert(words.end(), {option_for(limit), fmt::format("{}={}", name, value)});
  }
  // In folders, one name stands for several arrays, and its limit must suit them all.
  const bool suits_all = std::ranges::all_of(
      changed, [&](const DiffResult* result) { return suits(*result, limits.at(result->name)); });
  return suits_all ? words : Words{};
}

/// Options that the rounding-sized part passes, and little more would. Empty if none are sensible.
Words accepting_options(const Record& record, const Results& changed) {
  // --max-ulp does not excuse whole numbers in text.
  const bool are_few_steps = std::ranges::all_of(changed, [](const DiffResult* result) {
    const bool may_be_count =
        result->max_absolute_error >= 1 && result->worst && result->worst->a_place;
    return result->assessment == rounding_sized && result->max_ulp_distance <= 16 && !may_be_count;
  });
  if (are_few_steps) {
    const auto* furthest = std::ranges::max(changed, {}, &DiffResult::max_ulp_distance);
    return {"--max-ulp", ulps_text(furthest->max_ulp_distance)};
  }
  auto words = options_for(record, changed, &Tolerance::rtol);
  const auto absolute = options_for(record, changed, &Tolerance::atol);
  if (words.empty() || absolute.empty()) {
    return {};
  }
  words.insert(words.end(), absolute.begin(), absolute.end());
  return words;
}

std::optional<Card> tolerance_step(const Record& record, const Results& changed) {
  Results tolerable;
  std::ranges::copy_if(changed, std::back_inserter(tolerable), can_be_tolerated);
  if (!record.problems.empty() || record.interrupted || tolerable.empty()) {
    return std::nullopt;
  }
  const bool passes_all = tolerable.size() == changed.size() &&
                          std::ranges::all_of(changed, [](const DiffResult* result) {
                            return result->assessment == rounding_sized;
                          });
  const auto limits = accepting_options(record, tolerable);
  if (limits.empty()) {
    return next_step(
        "No one tolerance suits all the variables. --json gives a "
        "suggested_tolerance for each.");
  }
  const auto command = repeated_command(
      record, {"--max-ulp", "--abs", "--rel", "--rtol", "--atol", "--ref-factor"}, limits);
  const std::string purpose =
      passes_all ? "If differences of this size do not matter to you, accept them with "
                 : "To see what is left, let the rounding-sized part pass with ";
  return next_step(
      purpose + (command.empty() ? printable(shell_words(limits)) + "." : "a tolerance:"), command);
}

bool fails_in_a_log(const DiffResult* result) {
  return result->scale == 0 && result->worst_absolute && result->first_failure &&
         result->first_failure->a_place && result->name.find('@') == std::string::npos;
}

}  // namespace

Blocks next_steps_after(const Record& record) {
  Results changed;
  const DiffHint* widening = nullptr;
  bool has_failing_floats = false;
  for (const DiffResult& result : record.results) {
    if (result.differing > 0) {
      changed.push_back(&result);
      // The type would not change the picture of a large difference.
      if (widening == nullptr && result.max_scaled_error < 0.01) {
        widening = widening_hint_of(result);
      }
      has_failing_floats = has_failing_floats || (result.failing > 0 && holds_floats(result));
    }
  }
  Blocks steps;
  if (widening != nullptr) {
    steps.emplace_back(next_step(printable(widening->text),
                                 repeated_command(record, {"--format"}, {"--format", "f32"})));
  }
  if (std::ranges::any_of(record.problems, [](const DiffProblem& problem) {
        return problem.kind == "shape" && problem.hints.empty();
      })) {
    steps.emplace_back(
        next_step("Arrays of different shapes were not compared. Look for missing or extra rows; "
                  "in text, --ignore PATTERN leaves out the lines that match."));
  }
  if (!has_failing_floats) {
    return steps;
  }
  if (std::ranges::any_of(changed, fails_in_a_log)) {
    steps.emplace_back(next_step(
        "If some of these numbers are timings, leave their lines out with --ignore PATTERN."));
  }
  if (auto step = tolerance_step(record, changed)) {
    steps.emplace_back(std::move(*step));
  }
  if (!record.request.ref) {
    steps.emplace_back(
        next_step("To see which side is more accurate, add a more precise result with --ref."));
  }
  steps.emplace_back(
      next_step("To find the cause, use 'ulpscope bisect' on the program, or 'ulpscope audit' on a "
                "function."));
  return steps;
}

}  // namespace ulpscope::diff
