#include "src/commands/audit/search/pace.h"

#include <algorithm>

#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/search/drawing.h"

namespace ulpscope::audit {
namespace {

/// The points of a run at which no build ran out of time and some gave a result.
Points in_time(const Points& points, std::span<const Answers> answers) {
  Points kept{points.words};
  for (std::size_t index = 0; index < points.count; ++index) {
    if (late_builds(answers, index).empty() && first_to_finish(answers, index)) {
      kept.add(points[index]);
    }
  }
  return kept;
}

}  // namespace

Pace Pace::of(double seconds_per_case) {
  return {seconds_per_case, std::clamp(20 * seconds_per_case, shortest_patience, full_patience)};
}

std::size_t Pace::cases_in(double seconds, std::size_t most) const {
  return static_cast<std::size_t>(
      std::clamp(seconds / std::max(seconds_per_case, 1e-9), 1.0, static_cast<double>(most)));
}

std::optional<Words> measure_pace(const BatchComparer& comparer, Pace& pace) {
  bool has_result = false;
  std::uint64_t first = 0;
  for (std::size_t count = 1; count <= 4096; first += count, count *= 8) {
    auto points =
        draw_points(comparer.function.domain, Style::ordinary, ~comparer.plan.seed, first, count);
    Deadline clock(0.1);
    auto answers = run_all(comparer.builds, points, pace.patience);
    bool has_time_out = false;
    for (std::size_t index = 0; index < points.count; ++index) {
      has_time_out = has_time_out || !late_builds(answers, index).empty();
      has_result = has_result || first_to_finish(answers, index);
    }
    if (has_time_out && !has_result && count > 1) {
      return Words(points[0].begin(), points[0].end());
    }
    if (has_time_out) {  // The waiting is no part of the pace.
      points = in_time(points, answers);
      clock = Deadline(0.1);
      answers = run_all(comparer.builds, points, pace.patience);
    }
    const bool is_timed = in_time(points, answers).count != 0;
    if (is_timed) {
      // Exact values are a part of the cost.
      comparer.against_spec(points, answers, std::vector(points.count, true));
      pace = Pace::of(clock.elapsed() / static_cast<double>(points.count));
    } else if (has_time_out && has_result && pace.seconds_per_case == 0) {
      pace = Pace::of(shortest_patience / 20);
    }
    // The first run also starts the workers, and says little.
    if ((is_timed && clock.has_passed() && (count > 1 || clock.elapsed() > 0.5)) ||
        (has_time_out && has_result && count > 1)) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::audit
