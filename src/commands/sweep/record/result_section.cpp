#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "src/commands/common/witness_card.h"
#include "src/commands/sweep/record/findings.h"
#include "src/commands/sweep/record/sections.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

std::string decimal(const std::string& format_name, const std::string& hex) {
  const Format* format = find_format(format_name);
  return format == nullptr ? hex : to_decimal(*format, from_hex(hex).value_or(0));
}

std::string replay_of(const SweepSeries& series, const std::optional<Witness>& witness) {
  return witness ? replay_command(*series.request, *series.result, *witness) : "";
}

/// The worst case's command is given once, although it may also be that of other maxima.
Fact maximum_fact(const SweepSeries& series, const char* label, std::string text,
                  const Maximum& maximum) {
  const SweepResult& result = *series.result;
  if (maximum.witness) {
    std::vector<std::string> inputs;
    for (const auto& input : maximum.witness->inputs) {
      inputs.push_back(decimal(result.format, input));
    }
    text += " at " + join(inputs, ", ");
  }
  // The upper bound is mentioned only if it could change the digits shown.
  if (maximum.at_most && *maximum.at_most > maximum.value * 1.0001) {
    text += fmt::format(" (too many near ties to settle; at most {:.6g})", *maximum.at_most);
  }
  const bool is_worst =
      maximum.witness && result.worst && maximum.witness->inputs == result.worst->inputs;
  return {label, text, is_worst ? "" : replay_of(series, maximum.witness)};
}

std::string faults_text(const Census& census) {
  return fmt::format("{} flushed to zero, and {} with a wrong NaN, infinity or sign of zero",
                     with_commas(census.flushed), with_commas(census.special_value_faults));
}

Fact misrounded_fact(const SweepResult& result, const Census& census) {
  return {"Not correctly rounded", fmt::format("{} ({})", counted(census.misrounded, "result"),
                                               describe_share(census.misrounded, result.cases))};
}

void add_faults(std::vector<Fact>& facts, const SweepSeries& series, const Census& census) {
  const SweepResult& result = *series.result;
  facts.emplace_back("Other wrong results", faults_text(census));
  const auto& order = census.monotonicity;
  if (!order) {
    return;
  }
  facts.emplace_back(
      "Monotonicity",
      order->faults == 0
          ? "the result never moves the wrong way"
          : fmt::format("the result moves the wrong way between {} of neighbouring inputs",
                        counted(order->faults, "pair")));
  if (order->inputs.size() == 2 && order->results.size() == 2) {
    const auto step = [&](std::size_t index) {
      return decimal(result.format, order->inputs[index]) + " gives " +
             decimal(result.result_format, order->results[index]);
    };
    facts.emplace_back("", fmt::format("first: {}, but {}", step(0), step(1)));
    for (const auto& input : order->inputs) {
      facts.emplace_back("", "", replay_of(series, Witness{{input}, "", ""}));
    }
  }
}

void add_census(std::vector<Fact>& facts, const SweepSeries& series, const Census& census) {
  facts.push_back(misrounded_fact(*series.result, census));
  for (const auto& [label, part] : {std::pair{"Normal, infinite or NaN", &census.normal},
                                    {"Subnormal or zero", &census.subnormal}}) {
    if (part->cases != 0) {
      const auto text = fmt::format("{} of {} not correctly rounded; largest error {} ULP",
                                    with_commas(part->misrounded), with_commas(part->cases),
                                    error_text(part->max_ulp_error.value));
      facts.push_back(maximum_fact(series, label, text, part->max_ulp_error));
    }
  }
  std::vector<std::string> bins;
  for (const auto& [distance, count] : census.histogram) {
    if (count > 0) {
      bins.push_back(fmt::format("{} by {}", with_commas(count), distance));
    }
  }
  facts.emplace_back("Off by whole ULPs", join(bins, "; "));
  for (const auto& [label, maximum] :
       {std::pair{"Largest absolute error", &census.max_absolute_error},
        {"Largest relative error", &census.max_relative_error}}) {
    facts.push_back(maximum_fact(series, label, fmt::format("{:.4g}", maximum->value), *maximum));
  }
  add_faults(facts, series, census);
  facts.emplace_back("Checksum (bit_sum)", census.bit_sum);
}

void add_limits(std::vector<Fact>& facts, const SweepResult& result) {
  if (const auto& bound = result.bound) {
    facts.emplace_back(
        "Bound",
        fmt::format("{}: {}{} ({}){}", verdict_on_bound_of(result), bound->bound,
                    counts_whole_steps(*bound) ? " from the correctly rounded result" : "",
                    bound->source,
                    result.function && result.tolerance ? "; --max-ulp decides instead" : ""));
  }
  if (const auto& tolerance = result.tolerance) {
    std::string verdict = "exceeded";
    if (tolerance->holds) {
      verdict = result.exhaustive ? "holds" : "not exceeded";
    } else if (tolerance->low && tolerance->high) {
      verdict += fmt::format("; the longest range within it is [{}, {}]",
                             decimal(result.format, *tolerance->low),
                             decimal(result.format, *tolerance->high));
    }
    facts.emplace_back(fmt::format("--max-ulp {}", tolerance->max_ulp), verdict);
  }
}

Fact deviation_fact(const SweepSeries& series, const Deviation& deviation) {
  return {deviation.kind,
          fmt::format("{}, in {}{}, which is {}documented: {}", plain_name_of(deviation.kind),
                      series.result->exhaustive ? "" : "at least ",
                      counted(deviation.count, "result"), deviation.documented ? "" : "NOT ",
                      describe_witness(*series.result, deviation.witness)),
          replay_of(series, deviation.witness)};
}

std::vector<Block> witness_cards(const SweepSeries& series) {
  std::vector<Block> cards;
  if (const auto& worst = series.result->worst) {
    cards.emplace_back(card_of(series, "The largest error, bit by bit", *worst));
  }
  Section deviations{"Each kind of wrong result, bit by bit", {}, Shown::folded};
  for (const Deviation& deviation : series.result->deviations) {
    deviations.blocks.emplace_back(card_of(series, deviation.kind, deviation.witness));
  }
  cards.emplace_back(std::move(deviations));
  return cards;
}

Sheet binade_sheet(const SweepResult& result, const Census& census) {
  Sheet sheet{"", "c>c", {"Inputs from", "Largest error in ULPs", "At"}};
  for (const auto& [first, input, error] : census.binades) {
    sheet.rows.push_back({decimal(result.format, first), error_text(error), input});
  }
  return sheet;
}

std::string title_of(const SweepSeries& series) {
  const SweepResult& result = *series.result;
  const auto inputs = counted(result.cases, "input");
  const auto extent = result.exhaustive
                          ? "all " + inputs
                          : fmt::format("a search of {}, so figures are lower bounds", inputs);
  return fmt::format("{} on {}: {}", describe_subject(result), series.label,
                     result.failure ? "failed" : extent);
}

Fact largest_error_fact(const SweepResult& result) {
  if (is_all_unmeasured(result)) {
    return {"Largest error", "not measured"};
  }
  return {"Largest error",
          (result.lower_bound ? "at least " : "") + error_text(result.max_ulp_error) + " ULP"};
}

}  // namespace

std::string error_text(double ulps) {
  return ulps < 1e9 ? fmt::format("{:.6f}", ulps) : fmt::format("{:.6g}", ulps);
}

Card card_of(const SweepSeries& series, const std::string& title, const Witness& witness) {
  return witness_card(title, as_called(*series.result), witness,
                      replay_command(*series.request, *series.result, witness));
}

Section result_section(const SweepSeries& series) {
  const SweepResult& result = *series.result;
  Section section{title_of(series)};
  if (result.failure) {
    section.blocks = {Statement{Tone::bad, *result.failure}};
    return section;
  }
  std::vector<Fact> facts{largest_error_fact(result)};
  if (result.worst) {
    facts.emplace_back("", describe_witness(result, *result.worst),
                       replay_of(series, result.worst));
  }
  if (result.census) {
    add_census(facts, series, *result.census);
  }
  for (const Deviation& deviation : result.deviations) {
    facts.push_back(deviation_fact(series, deviation));
  }
  add_limits(facts, result);
  section.blocks = {FactList{"", std::move(facts)},
                    deferred("", Shown::page_only, [series] { return witness_cards(series); })};
  if (result.census) {
    section.blocks.emplace_back(deferred("", Shown::unabridged, [&result] {
      return std::vector<Block>{binade_sheet(result, *result.census)};
    }));
  }
  return section;
}

Section result_in_brief(const SweepSeries& series) {
  const SweepResult& result = *series.result;
  if (result.failure) {
    return {};
  }
  std::vector<Fact> facts{largest_error_fact(result)};
  if (result.worst) {
    facts.emplace_back("Worst input", witness_in_words(as_called(result), *result.worst));
  }
  if (const auto& census = result.census) {
    facts.push_back(misrounded_fact(result, *census));
    if (census->flushed + census->special_value_faults > 0) {
      facts.emplace_back("Other wrong results", faults_text(*census));
    }
  }
  add_limits(facts, result);
  return {title_of(series), {FactList{"", std::move(facts)}}, Shown::brief};
}

}  // namespace ulpscope::sweep
