#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reference/rounding.h"
#include "src/commands/sweep/record/findings.h"
#include "src/commands/sweep/record/sections.h"
#include "src/judge/bounds.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

bool is_faulty(const SweepSeries& series) { return !findings_in(*series.result).empty(); }

std::string name_with_target(const SweepSeries& series) {
  return describe_subject(*series.result) + " on " + series.label;
}

/// Three significant digits. A lower bound is rounded down, so that it stays one.
std::string error_in_brief(const SweepResult& result) {
  const double ulps = result.max_ulp_error;
  if (!result.lower_bound || !std::isnormal(ulps)) {
    return describe_ulps(ulps);
  }
  const double last_digit = std::pow(10, std::floor(std::log10(ulps)) - 2);
  return fmt::format("{:.3g}", std::floor(ulps / last_digit) * last_digit);
}

std::string inputs_of(const SweepSeries& series) {
  const auto ranges = describe_ranges(*series.request);
  return counted(series.result->cases, "input") + (ranges.empty() ? "" : " in " + ranges);
}

std::string error_with_unit(const SweepResult& result) {
  return fmt::format("{}{} ULP (steps between neighbouring {} numbers)",
                     result.lower_bound ? "at least " : "", error_in_brief(result),
                     result.result_format);
}

/// The function and its target, then `link`, then the largest error and what it covers.
std::string error_clause(const SweepSeries& series, const char* link) {
  const SweepResult& result = *series.result;
  const auto error = name_with_target(series) + link + error_with_unit(result);
  return result.exhaustive
             ? fmt::format("{}, over {} {}.", error, result.cases == 1 ? "the" : "all",
                           inputs_of(series))
             : fmt::format("{}. A search of {} found that, and a larger one may exist.", error,
                           inputs_of(series));
}

std::uint64_t count_unmeasured(const SweepSeries& series) {
  return unmeasured_in(*series.result).total();
}

/// How many results are wrong in a way that has no size. There must be some.
std::string unmeasured_sentence(const SweepSeries& series) {
  const SweepResult& result = *series.result;
  const auto [flushed, wrong_class] = unmeasured_in(result);
  std::vector<std::string> clauses;
  for (const auto& [count, fault] :
       {std::pair{wrong_class, "wrongly NaN, infinite or finite"},
        {flushed, "wrong because a tiny (subnormal) number is flushed to zero"}}) {
    if (count > 1 && count == result.cases) {
      clauses.push_back(fmt::format("all {} results are {}", with_commas(count), fault));
    } else if (count > 0) {
      clauses.push_back(fmt::format("{}{} {} {}", result.exhaustive ? "" : "at least ",
                                    counted(count, "result"), count == 1 ? "is" : "are", fault));
    }
  }
  return fmt::format("For {}, {} {}, {}.", name_with_target(series),
                     result.exhaustive ? "over the" : "in a search of", inputs_of(series),
                     join(clauses, ", and "));
}

/// What follows `unmeasured_sentence` when there is only one result.
std::string error_of_the_rest(const SweepResult& result) {
  if (is_all_unmeasured(result)) {
    return result.exhaustive ? "That leaves no error to measure."
                             : "The search found no error that it could measure.";
  }
  return fmt::format("The largest error of the other results is {}.", error_with_unit(result));
}

/// What a sentence calls the error that the one before has given.
std::string the_error(const SweepResult& result) {
  return unmeasured_in(result).total() > 0 ? "that error" : "it";
}

std::string within(const SweepResult& result) {
  return (result.exhaustive ? the_error(result) : "every error found") + " is within";
}

/// Whether the result is NaN or infinite, or ought to be.
bool is_not_finite(const SweepResult& result, const Witness& witness) {
  const Format* format = find_format(result.result_format);
  return format != nullptr &&
         std::ranges::any_of(std::array{witness.got, witness.expected}, [&](const auto& hex) {
           return !decode(*format, from_hex(hex).value_or(0)).is_finite();
         });
}

bool is_plain_count(const BoundVerdict& bound) {
  return split(bound.bound).size() == 2 && bound.bound.ends_with("ULP");
}

/// Other bounds than a plain count are too long for the answer.
std::string name_of_bound(const BoundVerdict& bound) {
  const auto size = is_plain_count(bound) ? " of " + bound.bound : "";
  if (is_own_limit(bound.source)) {
    return fmt::format("ulpscope's own limit{} (the library documents none)", size);
  }
  const bool is_absolute = bound.bound.starts_with("absolute") && !bound.bound.ends_with("ULP");
  return "the documented bound" + size + (is_absolute ? " on the absolute error" : "");
}

/// Empty if there is nothing to hold against the bound.
std::string bound_clause(const SweepResult& result, const BoundVerdict& bound) {
  const auto name = name_of_bound(bound);
  if (bound.verdict == "exceeded") {
    const auto excused = std::ranges::find_if(result.deviations, [&](const Deviation& one) {
      return one.documented && breaks_bound(result, one);
    });
    if (excused != result.deviations.end()) {
      return fmt::format("the target departs from {} through {}, which it documents",
                         bound.source == "IEEE 754" ? bound.source : "its usual bound",
                         plain_name_of(excused->kind));
    }
    if (unmeasured_in(result).wrong_class > 0 && bound.witness &&
        is_not_finite(result, *bound.witness)) {
      return "the results that are wrongly NaN, infinite or finite break " + name;
    }
    const bool is_worst = !bound.witness || !result.worst || !bound.reach ||
                          bound.witness->inputs == result.worst->inputs;
    return fmt::format("{} exceeds {}", is_worst ? the_error(result) : "the error at another input",
                       name);
  }
  if (bound.verdict == "undecided") {
    return fmt::format("ulpscope could not decide whether {} keeps to {}", the_error(result), name);
  }
  if (is_all_unmeasured(result)) {
    return "";
  }
  if (has_partial_bound(result)) {
    return fmt::format("{} covers only some of these inputs{}, and {} where it applies", name,
                       bound.reach->worst_covered ? "" : ", not the one with that error",
                       result.exhaustive ? "holds" : "was not exceeded");
  }
  // Earlier releases did not record which inputs a bound covers.
  if (!bound.reach && bound.bound.find(" for ") != std::string::npos) {
    return name + " was not exceeded where it applies, which may not be at that input";
  }
  const bool seems_beyond = is_plain_count(bound) && counts_whole_steps(bound) &&
                            result.max_ulp_error > std::strtod(bound.bound.c_str(), nullptr);
  return fmt::format("{} {}{}", within(result), name,
                     seems_beyond ? ", which counts from the correctly rounded result" : "");
}

std::string tolerance_clause(const SweepResult& result, const ToleranceVerdict& tolerance) {
  auto state = within(result);
  if (!tolerance.holds) {
    state = result.max_ulp_error <= tolerance.max_ulp ? "the wrong results break"
                                                      : the_error(result) + " does not keep to";
  }
  return fmt::format("{} your tolerance of {} ULP", state, tolerance.max_ulp);
}

bool is_correctly_rounded(const SweepResult& result) {
  return result.exhaustive && result.census &&
         result.census->misrounded + result.census->special_value_faults == 0;
}

/// Whether the result has errors, and neither a bound nor a tolerance for all of them.
bool lacks_limit(const SweepSeries& series) {
  const SweepResult& result = *series.result;
  return !result.failure && !result.tolerance && !is_correctly_rounded(result) &&
         !is_all_unmeasured(result) && (!has_bound(result) || has_partial_bound(result));
}

/// How one result stands against its bound, the user's tolerance and its target's documentation.
std::string standing_sentence(const SweepSeries& series) {
  const SweepResult& result = *series.result;
  std::vector<std::string> clauses;
  if (result.tolerance) {
    clauses.push_back(tolerance_clause(result, *result.tolerance));
  }
  const bool tolerance_decides = result.function && result.tolerance;
  if (is_correctly_rounded(result)) {
    clauses.push_back(fmt::format("every result {}is correctly rounded",
                                  result.census->not_judged ? "that was judged " : ""));
  } else if (has_bound(result) && !tolerance_decides) {
    clauses.push_back(bound_clause(result, *result.bound));
  } else if (lacks_limit(series)) {
    clauses.push_back(fmt::format(
        "no bound applies to {}, so the size of the error was not judged",
        result.bound && !result.exhaustive ? "the inputs that it measured" : "these inputs"));
  }
  if (unmeasured_in(result).flushed > 0 && findings_in(result).empty()) {
    clauses.emplace_back("the flushing is documented for this target");
  }
  const bool is_undocumented = std::ranges::any_of(result.deviations, [&](const Deviation& one) {
    return !one.documented && !breaks_bound(result, one);
  });
  if (is_undocumented && !tolerance_decides) {
    clauses.emplace_back("some results are wrong in a way that the target does not document");
  }
  if (result.differs_from_twins) {
    clauses.emplace_back("its bits differ from those of a device of the same kind");
  }
  std::erase(clauses, "");
  const auto text = join(clauses, ", and ");
  return text.starts_with("ulpscope") ? text + "." : as_sentence(text);
}

std::string standing_of_all(const std::vector<SweepSeries>& all) {
  std::vector<std::string> faulty;
  std::size_t undecided = 0;
  for (const SweepSeries& series : all) {
    if (is_faulty(series)) {
      faulty.push_back(name_with_target(series));
    }
    undecided += series.result->bound && series.result->bound->verdict == "undecided" ? 1 : 0;
  }
  auto doubt =
      undecided == 0 ? "" : fmt::format(" For {}, the bound could not be decided.", undecided);
  if (const auto count = std::ranges::count_if(all, lacks_limit); count > 0) {
    doubt += fmt::format(" For {}, no bound applies to some or all of the inputs.", count);
  }
  if (faulty.empty()) {
    return fmt::format(
        "Of the {} sweeps, none found an error beyond its limit, or anything undocumented.{}",
        all.size(), doubt);
  }
  return fmt::format(
      "Of the {} sweeps, {} found an error beyond its limit, or another fault: {}.{}", all.size(),
      faulty.size(), listed(faulty, 3), doubt);
}

/// Empty if every input was judged.
std::string not_judged_sentence(const std::vector<SweepSeries>& all) {
  const auto count_in = [](const SweepSeries& one) {
    return one.result->census ? one.result->census->not_judged.value_or(0) : 0;
  };
  const SweepSeries& most = *std::ranges::max_element(all, {}, count_in);
  if (count_in(most) == 0) {
    return "";
  }
  return fmt::format(
      "{} was not judged at {}, where {}.",
      all.size() == 1 ? "It" : "The sweep of " + name_with_target(most),
      counted(count_in(most), "input"),
      find_operation(most.result->op) == nullptr
          ? "the expression has no value, as with 0/0"
          : fmt::format("no {} holds the correct result", most.result->result_format));
}

std::vector<std::string> answer_on_one(const SweepSeries& series) {
  if (series.result->failure) {
    return {fmt::format("The sweep of {} failed.", name_with_target(series))};
  }
  if (count_unmeasured(series) > 0) {
    return {unmeasured_sentence(series), error_of_the_rest(*series.result),
            standing_sentence(series)};
  }
  return {"The largest error of " + error_clause(series, " is "), standing_sentence(series)};
}

std::vector<std::string> answer_on_several(const std::vector<SweepSeries>& all) {
  std::vector sentences{standing_of_all(all)};
  const auto affected =
      std::ranges::count_if(all, [](const auto& one) { return count_unmeasured(one) > 0; });
  if (affected > 0) {
    sentences.push_back(unmeasured_sentence(*std::ranges::max_element(all, {}, count_unmeasured)));
    sentences.push_back(
        fmt::format("No count of ULPs includes such results{}.",
                    affected > 1 ? fmt::format(", which {} of the sweeps have", affected) : ""));
  }
  if (const SweepSeries* worst = largest_error_among(all);
      worst != nullptr && !is_all_unmeasured(*worst->result)) {
    sentences.push_back("The largest error found is that of " + error_clause(*worst, ": "));
    const auto& bound = worst->result->bound;
    if (lacks_limit(*worst) && !(bound && bound->reach && bound->reach->worst_covered)) {
      sentences.emplace_back("No bound applies to that error.");
    }
  }
  return sentences;
}

}  // namespace

const SweepSeries* largest_error_among(const std::vector<SweepSeries>& all) {
  const SweepSeries* worst = nullptr;
  for (const SweepSeries& series : all) {
    if (!series.result->failure &&
        (worst == nullptr || series.result->max_ulp_error > worst->result->max_ulp_error)) {
      worst = &series;
    }
  }
  return worst;
}

Statement answer_to(const std::vector<SweepSeries>& all, bool is_complete) {
  auto sentences = all.size() > 1 ? answer_on_several(all) : answer_on_one(all.front());
  sentences.push_back(not_judged_sentence(all));
  if (!is_complete) {
    sentences.emplace_back("This covers only the part that ran.");
  }
  std::erase(sentences, "");
  const bool is_settled = is_complete && std::ranges::none_of(all, [](const SweepSeries& one) {
                            return lacks_limit(one) || is_all_unmeasured(*one.result) ||
                                   (one.result->bound && one.result->bound->verdict == "undecided");
                          });
  const Tone clean = is_settled ? Tone::good : Tone::notable;
  return {std::ranges::any_of(all, is_faulty) ? Tone::bad : clean, join(sentences, " ")};
}

Blocks next_steps_after(const std::vector<SweepSeries>& all) {
  Blocks steps;
  const SweepSeries* worst = largest_error_among(all);
  // Each finding has a command of its own.
  if (worst != nullptr && worst->result->worst && worst->result->max_ulp_error > 0.5 &&
      std::ranges::none_of(all, is_faulty)) {
    steps.emplace_back(
        next_step("To look at the worst input, bit by bit:",
                  replay_command(*worst->request, *worst->result, *worst->result->worst)));
  }
  if (std::ranges::any_of(all, [](const auto& one) { return one.result->lower_bound; })) {
    steps.emplace_back(next_step(
        "To look harder, search for longer with --seconds, or narrow the inputs with --range."));
  }
  if (std::ranges::any_of(all, lacks_limit)) {
    steps.emplace_back(
        next_step("To hold every input to a limit of your own, add --max-ulp and a number."));
  }
  return steps;
}

}  // namespace ulpscope::sweep
