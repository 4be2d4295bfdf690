#include "src/commands/audit/routine/judgement.h"

#include <algorithm>

#include "reference/measures.h"
#include "support/context.h"
#include "support/parallel.h"
#include "vectors/sampler.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_judged_whole = 1 << 18;
constexpr std::size_t most_sampled = 4096;

/// Neighbours mostly depend on the same values, so this takes both ends and two stretches between.
std::vector<Entry> sample_of(const Setting& setting, const Trial& trial,
                             const std::vector<Entry>& outputs, std::span<const Entry> suspects,
                             std::size_t count) {
  std::set<Entry> chosen(suspects.begin(), suspects.end());
  const auto unwritten = std::ranges::find_if(
      outputs, [&](const Entry& one) { return !do_all_write(setting, trial, {&one, 1}); });
  if (unwritten != outputs.end()) {
    chosen.insert(*unwritten);
  }
  Random random(setting.job.options.seed, trial.draw.number);
  const std::size_t stretch = std::min((count + 3) / 4, outputs.size());
  const std::size_t last = outputs.size() - stretch;
  for (const std::size_t first :
       {std::size_t{0}, last, random.next() % (last + 1), random.next() % (last + 1)}) {
    chosen.insert(outputs.data() + first, outputs.data() + first + stretch);
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace

Judgement::Judgement(const Setting& setting, const Trial& trial, std::vector<Entry> chosen,
                     bool are_a_sample, std::uint64_t order)
    : entries(std::move(chosen)), is_sample(are_a_sample), runs(setting.versions()) {
  run_in_parallel(runs.size(), setting.job.options.threads, [&](std::size_t version) {
    std::vector<routine::Element> wanted;
    std::ranges::transform(entries, std::back_inserter(wanted),
                           [&](const Entry& one) { return setting.element_of(version, one); });
    runs[version] =
        std::make_unique<routine::ExactRun>(setting.reading(version), trial.data[version],
                                            trial.accesses[version], wanted, is_sample, order);
  });
  throw_if_interrupted();
}

bool Judgement::is_complete() const {
  return std::ranges::none_of(runs, [](const auto& run) { return run->stop || run->unset; });
}

bool Judgement::relies_on_bits() const {
  return std::ranges::any_of(runs, [](const auto& run) { return run->from_bits.has_value(); });
}

Judgement::Outcome Judgement::outcome(std::size_t version, std::size_t place) const {
  const routine::ExactOutput& first = runs[0]->outputs[place];
  const routine::ExactOutput& other = runs[version]->outputs[place];
  if (!first.value.is_finite() && !other.value.is_finite()) {
    return first.value.is_infinite() && is_same(first.value, other.value) ? Outcome::agree
                                                                          : Outcome::unknown;
  }
  // The inputs are then most likely outside what the code is meant for.
  const bool is_first_undefined = first.has_met_nan || !first.value.is_finite();
  if (!first.value.is_finite() || !other.value.is_finite()) {
    return is_first_undefined ? Outcome::first_undefined : Outcome::differ;
  }
  const double gap = scaled_difference(first.value, other.value);
  if (!std::isfinite(gap + first.width + other.width)) {
    return Outcome::unknown;
  }
  if (gap <= first.width + other.width) {
    return Outcome::agree;
  }
  double slack = 0;
  for (const std::size_t one : {std::size_t{0}, version}) {
    const auto number = runs[one]->outputs[place].number;
    slack += number ? runs[one]->numbers->literal_slack(*number) : 0;
  }
  if (!std::isfinite(slack)) {
    return Outcome::unknown;
  }
  if (gap <= slack + first.width + other.width) {
    return Outcome::agree_but_for_literals;
  }
  if (is_first_undefined) {
    return Outcome::first_undefined;
  }
  return runs[0]->numbers->hangs_on_literals() || runs[version]->numbers->hangs_on_literals()
             ? Outcome::hangs_on_literals
             : Outcome::differ;
}

bool Judgement::is_astray(std::size_t version, std::size_t place, const Real& result) const {
  // The bound is of first order, and for the order of operations in the source.
  constexpr double margin = 64;
  const routine::ExactRun& run = *runs[version];
  const routine::ExactOutput& exact = run.outputs[place];
  if (run.from_bits || run.numbers->hangs_on_rounding() || exact.has_met_nan ||
      !exact.value.is_finite() || !std::isfinite(exact.rounding_error)) {
    return false;
  }
  return !result.is_finite() ||
         scaled_difference(result, exact.value) > margin * exact.rounding_error + exact.width;
}

std::uint64_t arithmetic_of(const Trial& trial) {
  return std::ranges::max_element(trial.accesses, {}, &routine::AccessReport::arithmetic)
      ->arithmetic;
}

Judgement judge_within(const Setting& setting, const Trial& trial,
                       const std::vector<Entry>& outputs, const std::vector<Entry>& suspects,
                       std::uint64_t budget) {
  const std::uint64_t arithmetic = arithmetic_of(trial);
  if ((arithmetic <= budget && outputs.size() <= most_judged_whole) || outputs.size() <= 1) {
    return {setting, trial, outputs, false};
  }
  const std::size_t count = std::clamp<std::uint64_t>(
      outputs.size() * budget / std::max<std::uint64_t>(arithmetic, 1), 1, most_sampled);
  Judgement judgement(setting, trial, sample_of(setting, trial, outputs, suspects, count), true);
  const auto is_too_long = [](const auto& run) {
    return run->stop && run->stop->kind == ir::Remark::Kind::too_long;
  };
  if (std::ranges::any_of(judgement.runs, is_too_long)) {
    judgement.runs.clear();
    return {setting, trial, {suspects.empty() ? outputs.back() : suspects.front()}, true};
  }
  return judgement;
}

}  // namespace ulpscope::audit
