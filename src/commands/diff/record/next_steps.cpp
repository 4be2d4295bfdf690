#include <fmt/core.h>

#include <algorithm>
#include <cmath>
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

/// Two significant digits, and never below `value`.
std::string rounded_up(double value) {
  if (value == 0) {
    return "0";
  }
  const double last_digit = std::pow(10, std::floor(std::log10(value)) - 1);
  return fmt::format("{:.2g}", std::ceil(1.001 * value / last_digit) * last_digit);
}

/// Whether a tolerance is a sensible answer to this difference, and is applied as it is written.
bool can_be_tolerated(const DiffResult* result) {
  const bool is_small = result->max_scaled_error <= largest_small_share ||
                        (result->max_ulp_distance <= 2 && result->max_scaled_error < 0.02);
  const auto is_ordinary = [](double error) { return error == 0 || std::isnormal(error / 100); };
  const bool hides_something =
      !are_few(*result, far_apart_count(*result)) || !outliers_of(*result).elements.empty();
  return is_small && !hides_something && holds_floats(*result) && !result->packed &&
         count_of(*result, "class-change") == 0 && result->name.find('@') == std::string::npos &&
         is_ordinary(result->max_absolute_error) && is_ordinary(result->max_relative_error);
}

double largest_among(const Results& results, double DiffResult::* measure) {
  return std::ranges::max(results, {}, measure)->*measure;
}

/// An --abs for each variable, if they are few and their names are no patterns.
Words absolute_limits(const Record& record, const Results& changed) {
  std::map<std::string, double> limits;
  for (const DiffResult* result : changed) {
    limits[result->name] = std::max(limits[result->name], result->max_absolute_error);
  }
  const bool is_one_name = std::ranges::all_of(
      record.results, [&](const DiffResult& one) { return one.name == changed.front()->name; });
  Words words;
  for (const auto& [name, limit] : limits) {
    if (!is_one_name &&
        (limits.size() > 3 || name.empty() || name.find_first_of("*?[\\") != name.npos)) {
      return {};
    }
    words.insert(words.end(), {"--abs", (is_one_name ? "" : name + "=") + rounded_up(limit)});
  }
  // In folders, one name stands for several arrays, and its limit must suit them all.
  const bool suits_all = std::ranges::all_of(changed, [&](const DiffResult* result) {
    return has_scale(*result) && limits.at(result->name) <= largest_small_share * result->scale;
  });
  return suits_all ? words : Words{};
}

/// Options under which the comparison passes, and little more would. Empty if none are sensible.
Words accepting_options(const Record& record, const Results& changed) {
  if (!record.problems.empty() || record.interrupted ||
      !std::ranges::all_of(changed, can_be_tolerated)) {
    return {};
  }
  // --max-ulp does not excuse whole numbers in text.
  const bool may_be_counts = std::ranges::any_of(changed, [](const DiffResult* result) {
    return result->max_absolute_error >= 1 && result->worst && result->worst->a_place;
  });
  if (const double ulps = largest_among(changed, &DiffResult::max_ulp_distance);
      ulps <= 16 && !may_be_counts) {
    return {"--max-ulp", ulps_text(ulps)};
  }
  if (auto limits = absolute_limits(record, changed); !limits.empty()) {
    return limits;
  }
  const double relative = largest_among(changed, &DiffResult::max_relative_error);
  return relative <= largest_small_share ? Words{"--rel", rounded_up(relative)} : Words{};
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
  if (const auto limits = accepting_options(record, changed); !limits.empty()) {
    const auto command = repeated_command(
        record, {"--max-ulp", "--abs", "--rel", "--rtol", "--atol", "--ref-factor"}, limits);
    steps.emplace_back(
        next_step("If differences of this size do not matter to you, accept them with " +
                      (command.empty() ? printable(shell_words(limits)) + "." : "a tolerance:"),
                  command));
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
