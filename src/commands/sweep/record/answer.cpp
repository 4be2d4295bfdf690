#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/commands/sweep/record/findings.h"
#include "src/commands/sweep/record/sections.h"
#include "src/judge/bounds.h"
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

/// The function and its target, then `link`, then the largest error and what it covers.
std::string error_clause(const SweepSeries& series, const char* link) {
  const SweepResult& result = *series.result;
  const auto& range = series.request->range;
  const auto inputs = counted(result.cases, "input") + (range ? " in " + *range : "");
  const auto error = fmt::format(
      "{}{}{}{} ULP (steps between neighbouring {} numbers)", name_with_target(series), link,
      result.lower_bound ? "at least " : "", error_in_brief(result), result.result_format);
  return result.exhaustive
             ? fmt::format("{}, over {} {}.", error, result.cases == 1 ? "the" : "all", inputs)
             : fmt::format("{}. A search of {} found that, and a larger one may exist.", error,
                           inputs);
}

/// Whether some wrong results have no size, and so are not in the largest error.
bool has_unmeasured(const SweepResult& result) {
  return (result.census && result.census->flushed > 0) ||
         std::ranges::any_of(result.deviations, [](const Deviation& deviation) {
           return deviation.kind.starts_with("flushed-") || deviation.kind == "class-change" ||
                  deviation.kind == "finite-math";
         });
}

std::string bound_clause(const SweepResult& result, const BoundVerdict& bound) {
  // The others vary with the input, and are too long for the answer.
  const bool is_simple = split(bound.bound).size() == 2;
  const auto name =
      (is_own_limit(bound.source) ? "ulpscope's own limit" : "the documented bound") +
      (is_simple && bound.bound.ends_with("ULP") ? " of " + bound.bound : std::string());
  const auto remark = is_own_limit(bound.source) ? " (the library documents none)" : "";
  if (bound.verdict == "exceeded") {
    return fmt::format("it exceeds {}{}", name, remark);
  }
  if (bound.verdict == "undecided") {
    return fmt::format("ulpscope could not decide whether it keeps to {}{}", name, remark);
  }
  const bool seems_beyond = is_simple && counts_whole_steps(bound) &&
                            result.max_ulp_error > std::strtod(bound.bound.c_str(), nullptr);
  return fmt::format("{} within {}{}{}", result.exhaustive ? "it is" : "every error found is", name,
                     remark,
                     seems_beyond ? ", which counts from the correctly rounded result" : "");
}

/// How one result stands against its bound, the user's tolerance and its target's documentation.
std::string standing_sentence(const SweepResult& result) {
  std::vector<std::string> clauses;
  if (const auto& tolerance = result.tolerance) {
    const char* state = result.exhaustive ? "it is within" : "every error found is within";
    clauses.push_back(fmt::format("{} your tolerance of {} ULP",
                                  tolerance->holds ? state : "it does not keep to",
                                  tolerance->max_ulp));
  }
  const bool tolerance_decides = result.function && result.tolerance;
  if (result.exhaustive && result.census &&
      result.census->misrounded + result.census->special_value_faults == 0) {
    clauses.emplace_back("every result is correctly rounded");
  } else if (result.bound && !tolerance_decides) {
    clauses.push_back(bound_clause(result, *result.bound));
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
  const auto doubt =
      undecided == 0 ? "" : fmt::format(" For {}, the bound could not be decided.", undecided);
  if (faulty.empty()) {
    return fmt::format(
        "Of the {} sweeps, none found an error beyond its limit, or anything undocumented.{}",
        all.size(), doubt);
  }
  return fmt::format(
      "Of the {} sweeps, {} found an error beyond its limit, or another fault: {}.{}", all.size(),
      faulty.size(), listed(faulty, 3), doubt);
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
  const SweepSeries* worst = largest_error_among(all);
  std::vector<std::string> sentences;
  if (all.size() > 1) {
    sentences = {standing_of_all(all)};
    if (worst != nullptr) {
      sentences.push_back("The largest error found is that of " + error_clause(*worst, ": "));
    }
  } else if (worst != nullptr) {
    sentences = {"The largest error of " + error_clause(*worst, " is "),
                 standing_sentence(*worst->result)};
  } else {
    sentences = {fmt::format("The sweep of {} failed.", name_with_target(all.front()))};
  }
  if (std::ranges::any_of(all, [](const auto& one) { return has_unmeasured(*one.result); })) {
    sentences.emplace_back(
        "Some results are flushed to zero, or are wrongly finite, infinite or NaN, which no count "
        "of ULPs includes.");
  }
  if (!is_complete) {
    sentences.emplace_back("This covers only the part that ran.");
  }
  std::erase(sentences, "");
  const bool is_settled = is_complete && std::ranges::none_of(all, [](const SweepSeries& one) {
                            return one.result->bound && one.result->bound->verdict == "undecided";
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
  return steps;
}

}  // namespace ulpscope::sweep
