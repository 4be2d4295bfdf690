#include "src/commands/audit/routine/fresh_launches.h"

#include <algorithm>

#include "support/context.h"

namespace ulpscope::audit {
namespace {

/// The next of 1, 2, 5, 10, 20 and so on, at any scale.
double round_number_above(double value) {
  if (value <= 0) {
    return 0;
  }
  const int power = static_cast<int>(std::floor(std::log10(value)));
  for (const int digit : {1, 2, 5}) {
    if (const double round = std::atof(fmt::format("{}e{}", digit, power).c_str());
        round >= value) {
      return round;
    }
  }
  return std::atof(fmt::format("1e{}", power + 1).c_str());
}

/// It is purely relative unless terms cancel.
OutputTolerance tolerance_for(const Slot& slot, const Deviation& seen) {
  const double few = Deviation::few_ulps(slot.narrowest(0));
  if (seen.relative <= std::min(64 * few, 0.05)) {
    return {slot.name(), round_number_above(2 * seen.relative), 0};
  }
  return {slot.name(), round_number_above(few), round_number_above(2 * seen.beyond_few_ulps)};
}

void keep_least_time(Quality& quality, const Measured& run) {
  if (const double nanoseconds = 1e9 * run.seconds; nanoseconds > 0) {
    quality.nanoseconds = std::min(quality.nanoseconds.value_or(nanoseconds), nanoseconds);
  }
}

}  // namespace

template <class Visit>
std::uint64_t FreshLaunches::for_next_launches(const Visit& visit) {
  if (model_.draw.given != nullptr) {
    visit(model_.shape, model_.data);
    return 0;
  }
  std::uint64_t done = 0;
  for (std::uint64_t turn = 0; turn < count_; ++turn) {
    throw_if_interrupted();
    Trial trial{model_.shape, {next_++}};
    if (do_lengths_vary_) {
      trial = try_launch(setting_, trial.shape, trial.draw);
    } else {
      trial.data =
          all_data_for(setting_, trial.shape, inputs_for(setting_, trial.shape, trial.draw));
    }
    if (!trial.fault) {
      visit(trial.shape, trial.data);
      ++done;
    }
  }
  return done;
}

std::vector<OutputTolerance> FreshLaunches::tolerances(std::size_t side,
                                                       std::map<std::size_t, Deviation> seen) {
  constexpr int most_rounds = 4;
  const Side& own = setting_.sides.all[side];
  std::map<std::size_t, OutputTolerance> offered;
  std::set<std::size_t> broken;
  std::uint64_t count = 0;
  for (int round = 0; round == 0 || (round < most_rounds && !broken.empty()); ++round) {
    for (const auto& [slot, deviation] : seen) {
      offered[slot] = tolerance_for(setting_.slots[slot], deviation);
    }
    broken.clear();
    count = for_next_launches([&](const LaunchShape& shape,
                                  const std::vector<routine::LaunchData>& data) {
      for_each_difference(setting_, shape, setting_.sides.all[0].build->run(data[0]), own,
                          own.build->run(data[own.version]), [&](const Difference& one) {
                            const auto slot = one.entry.slot;
                            seen[slot].add(setting_.slots[slot].narrowest(one.entry.index), one);
                            if (!(std::abs(one.first - one.other) <=
                                  offered[slot].atol + offered[slot].rtol * std::abs(one.first)) ||
                                std::isinf(one.ulps)) {
                              broken.insert(slot);
                            }
                          });
    });
  }
  std::vector<OutputTolerance> held;
  for (auto& [slot, tolerance] : offered) {
    tolerance.fresh_cases = count;
    if (!broken.contains(slot) && !tolerance.output.empty() &&
        tolerance.atol < std::exp(seen[slot].log_sizes / seen[slot].count)) {
      held.push_back(tolerance);
    }
  }
  return held;
}

AuditFix FreshLaunches::fix(std::size_t side, const std::vector<FlagChange>& changes) {
  const Side& first = setting_.sides.all[0];
  const Side& own = setting_.sides.all[side];
  AuditFix fix{setting_.job.source.name, first.label(), own.label(), {}, 0, 0, 0, false, {}};
  using Qualities = std::array<Quality, 2>;  // Of the first side and of this one.
  Qualities before;
  Qualities after;
  fix.cases = for_next_launches(
      [&](const LaunchShape& shape, const std::vector<routine::LaunchData>& data) {
        const auto agree = [&](RoutineBuild& one, RoutineBuild& other, Qualities& qualities) {
          const Measured results = other.run(data[own.version]);
          const Measured first_results = one.run(data[0]);
          keep_least_time(qualities[0], first_results);
          keep_least_time(qualities[1], results);
          bool is_same = results.uncertain_bytes.empty();
          for_each_difference(setting_, shape, first_results, own, results,
                              [&](const Difference& /*one*/) { is_same = false; });
          return is_same ? 1 : 0;
        };
        fix.identical_before += agree(*first.build, *own.build, before);
        fix.identical_after +=
            agree(first.build->control(changes[0]), own.build->control(changes[side]), after);
      });
  fix.complete = fix.identical_after == fix.cases;
  for (const std::size_t number : {std::size_t{0}, side}) {
    if (const FlagChange& change = changes[number];
        !change.empty() && fix.identical_after > fix.identical_before) {
      fix.changes.push_back({setting_.sides.all[number].build->name(), change.added, change.removed,
                             describe(change), before[number == 0 ? 0 : 1],
                             after[number == 0 ? 0 : 1]});
    }
  }
  fix.identical_after = fix.changes.empty() ? fix.identical_before : fix.identical_after;
  return fix;
}

}  // namespace ulpscope::audit
