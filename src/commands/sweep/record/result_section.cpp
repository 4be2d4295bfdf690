#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "src/commands/common/witness_card.h"
#include "src/commands/sweep/record/findings.h"
#include "src/commands/sweep/record/sections.h"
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

void add_faults(std::vector<Fact>& facts, const SweepSeries& series, const Census& census) {
  const SweepResult& result = *series.result;
  facts.emplace_back(
      "faults", fmt::format("{} special values, {} flushed",
                            with_commas(census.special_value_faults), with_commas(census.flushed)));
  const auto& order = census.monotonicity;
  if (!order) {
    return;
  }
  facts.back().text += fmt::format(", {} steps against monotonicity", with_commas(order->faults));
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
  facts.emplace_back("misrounded",
                     fmt::format("{} ({})", with_commas(census.misrounded),
                                 describe_share(census.misrounded, series.result->cases)));
  for (const auto& [label, part] :
       {std::pair{"normal, special", &census.normal}, {"subnormal, zero", &census.subnormal}}) {
    if (part->cases != 0) {
      const auto text =
          fmt::format("{} of {} misrounded; largest error {} ULP", with_commas(part->misrounded),
                      with_commas(part->cases), error_text(part->max_ulp_error.value));
      facts.push_back(maximum_fact(series, label, text, part->max_ulp_error));
    }
  }
  std::vector<std::string> bins;
  for (const auto& [distance, count] : census.histogram) {
    if (count > 0) {
      bins.push_back(fmt::format("{}: {}", distance, with_commas(count)));
    }
  }
  facts.emplace_back("ULPs off", join(bins, "; "));
  for (const auto& [label, maximum] : {std::pair{"absolute error", &census.max_absolute_error},
                                       {"relative error", &census.max_relative_error}}) {
    facts.push_back(maximum_fact(series, label, fmt::format("{:.4g}", maximum->value), *maximum));
  }
  add_faults(facts, series, census);
  facts.emplace_back("bit_sum", census.bit_sum);
}

void add_limits(std::vector<Fact>& facts, const SweepResult& result) {
  if (const auto& bound = result.bound) {
    // Without this, an error of 2.4 ULP would seem to break a bound of 2.
    const bool counts_steps = bound->bound.ends_with("ULP") && !bound->source.starts_with("OpenCL");
    facts.emplace_back(
        "bound",
        fmt::format("{}: {}{} ({}){}", bound->verdict, bound->bound,
                    counts_steps ? " from the correctly rounded result" : "", bound->source,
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
          fmt::format("{}{}, {}documented: {}", series.result->exhaustive ? "" : "at least ",
                      with_commas(deviation.count), deviation.documented ? "" : "NOT ",
                      describe_witness(*series.result, deviation.witness)),
          replay_of(series, deviation.witness)};
}

std::vector<Block> witness_cards(const SweepSeries& series) {
  std::vector<Block> cards;
  if (const auto& worst = series.result->worst) {
    cards.emplace_back(card_of(series, "The largest error, bit by bit", *worst));
  }
  Section deviations{"Each deviation, bit by bit", {}, Shown::folded};
  for (const Deviation& deviation : series.result->deviations) {
    deviations.blocks.emplace_back(card_of(series, deviation.kind, deviation.witness));
  }
  cards.emplace_back(std::move(deviations));
  return cards;
}

Sheet binade_sheet(const SweepResult& result, const Census& census) {
  Sheet sheet{"", "c>c", {"Binade from", "Max ULP error", "At"}};
  for (const auto& [first, input, error] : census.binades) {
    sheet.rows.push_back({decimal(result.format, first), error_text(error), input});
  }
  return sheet;
}

}  // namespace

std::string error_text(double ulps) {
  return ulps < 1e9 ? fmt::format("{:.6f}", ulps) : fmt::format("{:.6g}", ulps);
}

Card card_of(const SweepSeries& series, const std::string& title, const Witness& witness) {
  auto named = as_check_result(*series.result);
  named.op = series.result->function.value_or(named.op);
  return witness_card(title, named, witness,
                      replay_command(*series.request, *series.result, witness));
}

Section result_section(const SweepSeries& series) {
  const SweepResult& result = *series.result;
  Section section{fmt::format("{} on {}: ", describe_subject(result), series.label)};
  if (result.failure) {
    section.title += "failed";
    section.blocks = {Statement{Tone::bad, *result.failure}};
    return section;
  }
  const auto inputs = counted(result.cases, "input");
  section.title += result.exhaustive
                       ? "all " + inputs
                       : fmt::format("a search of {}, so figures are lower bounds", inputs);
  std::vector<Fact> facts{{"largest error", (result.lower_bound ? "at least " : "") +
                                                error_text(result.max_ulp_error) + " ULP"}};
  if (result.worst) {
    facts.emplace_back("", describe_witness(result, *result.worst),
                       replay_of(series, result.worst));
  }
  if (result.census) {
    add_census(facts, series, *result.census);
  }
  // These two kinds are the inexact results, which the figures above have already described.
  FactList inexact{""};
  for (const Deviation& deviation : result.deviations) {
    const bool is_inexact = deviation.kind == "math-library" || deviation.kind == "approximation";
    (is_inexact ? inexact.facts : facts).push_back(deviation_fact(series, deviation));
  }
  add_limits(facts, result);
  section.blocks = {FactList{"", std::move(facts)}, Section{"", {inexact}, Shown::detail},
                    deferred("", Shown::page_only, [series] { return witness_cards(series); })};
  if (result.census) {
    section.blocks.emplace_back(deferred("", Shown::unabridged, [&result] {
      return std::vector<Block>{binade_sheet(result, *result.census)};
    }));
  }
  return section;
}

}  // namespace ulpscope::sweep
