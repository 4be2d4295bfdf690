#include "src/commands/sweep/search_lanes.h"

#include <algorithm>

#include "support/hash.h"

namespace ulpscope::sweep {

std::vector<SearchPlan> lanes_of(const SearchPlan& whole, bool on_gpu, std::size_t parts) {
  // A search needs some dozens of rounds to climb. This is 64 of them.
  const std::uint64_t shortest = std::uint64_t{1} << (on_gpu ? 38 : 27);
  constexpr std::uint64_t most_lanes = 256;
  const std::uint64_t count =
      whole.seconds ? parts
                    : std::clamp<std::uint64_t>(whole.cases.value_or(0) / shortest, 1, most_lanes);
  std::vector lanes(count, whole);
  for (std::uint64_t lane = 0; lane < count; ++lane) {
    lanes[lane].seed = lane == 0 ? whole.seed : hash64(std::to_string(lane), whole.seed);
    if (whole.cases) {
      lanes[lane].cases = (*whole.cases - 1) / count + 1;
    }
  }
  return lanes;
}

void add_lane(SweepResult& total, const SweepResult& lane) {
  if (total.failure || lane.failure) {
    total = total.failure ? total : lane;
    return;
  }
  const bool is_worse = lane.worst && (!total.worst || lane.max_ulp_error > total.max_ulp_error);
  if (is_worse) {
    total.max_ulp_error = lane.max_ulp_error;
    total.worst = lane.worst;
  }
  total.cases += lane.cases;
  total.max_ulp_distance = std::max(total.max_ulp_distance, lane.max_ulp_distance);
  const auto reach = total.bound ? total.bound->reach : std::nullopt;
  if (lane.bound && lane.bound->witness && (is_worse || !total.bound || !total.bound->witness)) {
    total.bound = lane.bound;
  }
  if (reach && lane.bound && lane.bound->reach) {
    const BoundReach& more = *lane.bound->reach;
    total.bound->reach = {reach->some_covered || more.some_covered,
                          reach->some_uncovered || more.some_uncovered,
                          (is_worse ? more : *reach).worst_covered};
  }
  if (total.tolerance && lane.tolerance) {
    total.tolerance->holds = total.tolerance->holds && lane.tolerance->holds;
  }
  for (const Deviation& deviation : lane.deviations) {
    const auto same = std::ranges::find(total.deviations, deviation.kind, &Deviation::kind);
    if (same == total.deviations.end()) {
      total.deviations.push_back(deviation);
      continue;
    }
    const auto count = same->count + deviation.count;
    if (same->documented == deviation.documented ? is_worse : same->documented) {
      *same = deviation;
    }
    same->count = count;
  }
}

}  // namespace ulpscope::sweep
