#include "src/commands/sweep/census.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "src/commands/common/findings.h"
#include "src/commands/sweep/attribution.h"
#include "src/commands/sweep/filter_check.h"
#include "src/commands/sweep/maxima.h"
#include "src/commands/sweep/profile.h"
#include "src/commands/sweep/verdicts.h"

namespace ulpscope::sweep {
namespace {

using filter::BlockSummary;
using Summaries = std::span<const BlockSummary>;

template <class Count>
std::uint64_t total(Summaries summaries, const Count& count) {
  std::uint64_t sum = 0;
  for (const auto& summary : summaries) {
    sum += count(summary);
  }
  return sum;
}

Maximum maximum_of(const Subject& subject, const SettledMaximum& settled) {
  return {settled.value,
          settled.worst ? std::optional(witness_of(subject, *settled.worst)) : std::nullopt,
          settled.at_most};
}

/// The first case that `is_it` in the first block that has one.
template <class InBlock, class IsIt>
std::optional<Judged> first_case(const Scanner& scanner, Summaries summaries,
                                 const InBlock& in_block, const IsIt& is_it) {
  const auto block = std::ranges::find_if(summaries, in_block);
  if (block == summaries.end()) {
    return std::nullopt;
  }
  if (scanner.space().has_large_blocks()) {
    const auto parts =
        parts_of(scanner, summaries, static_cast<std::size_t>(block - summaries.begin()));
    return first_case(parts->scanner, parts->summaries, in_block, is_it);
  }
  bool seen = false;
  const auto only_first = [&](std::size_t, const filter::Verdict& verdict) {
    return is_it(verdict) && !std::exchange(seen, true);
  };
  const auto cases = scanner
                         .select(static_cast<std::size_t>(block - summaries.begin()), only_first,
                                 filter::block_size)
                         .value_or(std::vector<Judged>{});
  const auto found = std::ranges::find_if(cases, is_it, &Judged::verdict);
  return found == cases.end() ? std::nullopt : std::optional(*found);
}

std::optional<Monotonicity> monotonicity_of(const Scanner& scanner, Summaries summaries) {
  const Subject& subject = scanner.swept().subject();
  if (direction_of(subject, false) == 0) {
    return std::nullopt;
  }
  const auto faults_in = [](const BlockSummary& summary) {
    return summary.findings[filter::not_monotonic];
  };
  Monotonicity monotonicity{total(summaries, faults_in), {}, {}};
  if (monotonicity.faults == 0) {
    return monotonicity;
  }
  const auto block =
      static_cast<std::size_t>(std::ranges::find_if(summaries, faults_in) - summaries.begin());
  auto first = scanner.space().blocks()[block].first;
  std::vector<Bits> results;
  if (scanner.space().continues(block)) {
    results.push_back(scanner.result(--first));
  }
  const auto own = scanner.results(block);
  for (std::size_t place = 0; place < own.size(); ++place) {
    results.push_back(own[place]);
  }
  const Format& format = subject.result_format();
  const int direction = direction_of(subject, scanner.space().is_negative(first));
  const auto step = std::ranges::adjacent_find(
      results, [&](Bits a, Bits b) { return steps_wrong_way(format, a, b, direction); });
  for (auto side = step; step != results.end() && side <= step + 1; ++side) {
    const auto input = first + static_cast<Input>(side - results.begin());
    monotonicity.inputs.push_back(to_hex(*subject.format, scanner.space().operands(input)[0]));
    monotonicity.results.push_back(to_hex(format, *side));
  }
  return monotonicity;
}

/// The filter picks each binade's worst input, and MPFR measures it.
std::vector<Binade> binades_of(const Scanner& scanner, Summaries summaries) {
  const Format& format = *scanner.swept().subject().format;
  if (scanner.swept().subject().operation->arity != 1 || format.is_integer()) {
    return {};
  }
  std::map<Input, std::pair<double, Input>> worst;
  for (std::size_t block = 0; block < summaries.size(); ++block) {
    const InputRun run = scanner.space().blocks()[block];
    const auto key = std::max(summaries[block].worst[0], summaries[block].worst[1]);
    if (const double bound = filter::error_of_key(key); bound > 0) {
      auto& known = worst[run.first >> format.fraction_bits << format.fraction_bits];
      known = bound > known.first ? std::pair(bound, worst_input(run, key)) : known;
    }
  }
  std::vector<std::vector<Bits>> inputs;
  std::vector<Binade> binades;
  for (const auto& [first, found] : worst) {
    inputs.push_back(scanner.space().operands(found.second));
    binades.push_back(
        {to_hex(format, scanner.space().operands(first)[0]), to_hex(format, inputs.back()[0])});
  }
  const auto judged = scanner.swept().run_and_judge(inputs);
  for (std::size_t index = 0; index < binades.size(); ++index) {
    binades[index].max_ulp_error = judged[index].verdict.ulp_error;
  }
  return binades;
}

Census counts_of(Summaries summaries) {
  constexpr std::array<const char*, filter::bin_count> bin_names{
      "0", "1", "2", "3", "4", "5-8", "9-16", "17-256", "257-65536", ">65536"};
  const auto found = [&](filter::Finding finding) {
    return total(summaries, [&](const auto& one) { return one.findings[finding]; });
  };
  Census census;
  std::uint64_t measured = 0;
  for (std::size_t bin = 0; bin < bin_names.size(); ++bin) {
    census.histogram.push_back(
        {bin_names[bin], total(summaries, [&](const auto& one) { return one.histogram[bin]; })});
    measured += census.histogram.back().count;
  }
  census.bit_sum =
      fmt::format("0x{:016x}", total(summaries, [](const auto& one) { return one.bit_sum; }));
  census.subnormal.cases = total(summaries, [](const auto& one) { return one.tiny_cases; });
  census.subnormal.misrounded =
      total(summaries, [](const auto& one) { return one.tiny_misrounded; });
  census.normal.cases = measured - census.subnormal.cases;
  census.normal.misrounded = measured - census.histogram[0].count - census.subnormal.misrounded;
  if (const auto count = total(summaries, [](const auto& one) { return one.without_answer; });
      count > 0) {
    census.not_judged = count;
  }
  census.flushed = found(filter::flushed_input) + found(filter::flushed_result);
  census.special_value_faults = found(filter::class_change) + found(filter::wrong_zero_sign);
  census.misrounded = census.normal.misrounded + census.subnormal.misrounded + census.flushed +
                      found(filter::class_change);
  return census;
}

void add_deviations(SweepResult& result, const Scanner& scanner, Summaries summaries,
                    const Census& census, const std::optional<Judged>& worst,
                    const std::optional<Judged>& violation) {
  const auto or_violation = [&](filter::Finding finding, const std::optional<Judged>& other) {
    return violation && violation->verdict.finding == finding ? violation : other;
  };
  if (const auto count = census.normal.misrounded + census.subnormal.misrounded; count > 0) {
    const auto any_wrong = [&] {
      return first_case(
          scanner, summaries, [](const BlockSummary& one) { return one.largest_distance > 0; },
          [](const filter::Verdict& verdict) { return verdict.distance > 0; });
    };
    if (const auto witness = or_violation(
            filter::no_finding, worst && worst->verdict.distance > 0 ? worst : any_wrong())) {
      add_deviation(result, scanner.swept(), *witness, count);
    }
  }
  for (const auto finding : {filter::class_change, filter::wrong_zero_sign, filter::flushed_input,
                             filter::flushed_result}) {
    const auto count_in = [&](const BlockSummary& summary) { return summary.findings[finding]; };
    const auto first =
        first_case(scanner, summaries, count_in,
                   [&](const filter::Verdict& verdict) { return verdict.finding == finding; });
    if (const auto witness = or_violation(finding, first)) {
      add_deviation(result, scanner.swept(), *witness, total(summaries, count_in));
    }
  }
}

const char* verdict_on_bound(const BoundCheck& check, bool is_exhaustive) {
  if (check.violation) {
    return "exceeded";
  }
  if (!check.is_complete) {
    return "undecided";
  }
  return is_exhaustive ? "holds" : "not exceeded";
}

}  // namespace

SweepResult take_census(const Scanner& scanner, Summaries summaries,
                        std::optional<double> max_ulp) {
  const Subject& subject = scanner.swept().subject();
  auto census = counts_of(summaries);
  census.audited = check_filter(scanner, summaries);

  auto result = blank_result(scanner.swept());
  for (std::size_t block = 0; block < summaries.size(); ++block) {
    result.cases += scanner.space().blocks()[block].size();
    result.max_ulp_distance =
        std::max<double>(result.max_ulp_distance, summaries[block].largest_distance);
  }
  result.exhaustive = result.cases == scanner.space().size();
  result.lower_bound = !result.exhaustive;

  std::array<SettledMaximum, 4> maxima;
  run_all(maxima.size(), scanner.threads(), [&](std::size_t measure) {
    maxima[measure] = settle_maximum(scanner, summaries, static_cast<ErrorMeasure>(measure));
  });
  const auto& [normal, subnormal, absolute, relative] = maxima;
  const auto& overall = subnormal.value > normal.value ? subnormal : normal;
  census.normal.max_ulp_error = maximum_of(subject, normal);
  census.subnormal.max_ulp_error = maximum_of(subject, subnormal);
  census.max_absolute_error = maximum_of(subject, absolute);
  census.max_relative_error = maximum_of(subject, relative);
  census.monotonicity = monotonicity_of(scanner, summaries);
  census.binades = binades_of(scanner, summaries);
  result.max_ulp_error = overall.value;
  result.worst = maximum_of(subject, overall).witness;

  BoundCheck check;
  const auto accuracy = accuracy_for(scanner.swept());
  census.profile = profile_of(scanner, summaries, census.binades, accuracy);
  if (!accuracy.bounds.empty()) {
    check = check_bound(scanner, summaries, accuracy);
    // Domains are far wider than a block, so its ends show which of them it meets.
    ReachTally reach(accuracy, *subject.format);
    for (const InputRun run :
         std::span(scanner.space().blocks()).first(reach.is_needed() ? summaries.size() : 0)) {
      reach.add(scanner.space().operands(run.first));
      reach.add(scanner.space().operands(run.last));
    }
    for (const Input input : scanner.space().binade_ends_of_second()) {
      reach.add(scanner.space().operands(input));
    }
    result.bound = {
        accuracy.describe(), std::string(accuracy.source),
        verdict_on_bound(check, result.exhaustive),
        check.violation ? std::optional(witness_of(subject, *check.violation)) : std::nullopt,
        reach.conclude(overall.worst)};
  }
  add_deviations(result, scanner, summaries, census, overall.worst, check.violation);
  if (max_ulp) {
    result.tolerance = subject.operation->arity == 1 && !subject.format->is_integer()
                           ? check_tolerance(scanner, summaries, *max_ulp)
                           : ToleranceVerdict{*max_ulp, false, {}, {}};
    const auto wrong_classes =
        total(summaries, [](const auto& one) { return one.findings[filter::class_change]; });
    result.tolerance->holds = overall.value <= *max_ulp && census.flushed + wrong_classes == 0;
  }
  result.census = std::move(census);
  return result;
}

}  // namespace ulpscope::sweep
