#include "src/commands/audit/search/jumps.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/search/drawing.h"
#include "support/context.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_segments = 512;
constexpr std::size_t most_words = 1 << 16;  // In the points of one round.
constexpr std::size_t starts_per_segment = 8;
constexpr int halvings = 72;
constexpr int neighbours = 8;
constexpr double seconds_for_jumps = 1;

struct Sample {
  Words point;
  Words results;  // None if the function crashed or threw.
};

using Segment = std::array<Sample, 2>;

class JumpFinder {
 public:
  JumpFinder(const AuditedFunction& function, Build& build, double patience, std::uint64_t seed)
      : function_(function), build_(build), patience_(patience), seed_(seed), random_(seed) {}

  Points find(std::size_t count) {
    auto segments = first_segments(count);
    const Deadline deadline(3 * seconds_for_jumps);
    for (int round = 0; round < halvings && !deadline.has_passed() && !interrupted(); ++round) {
      halve(segments);
    }
    Points found{function_.domain.words};
    for (const Segment& segment : segments) {
      // On a smooth slope, the results at two adjacent points are close too.
      if (segment[0].results.empty() || segment[1].results.empty() ||
          gap_between(function_.outputs, segment[0].results, segment[1].results).exceeds(1000)) {
        add_around(segment[0].point, found);
        add_around(segment[1].point, found);
      }
    }
    return found;
  }

 private:
  template <class Visit>
  void for_each_number(WordSpan point, const Visit& visit) const {
    function_.domain.for_each_word(point, [&](const Input& input, std::size_t word) {
      if (!input.format->is_integer()) {
        visit(input, word);
      }
    });
  }

  template <class Item>
  const Item& any_of(const std::vector<Item>& items) {
    return items[random_.between(0, static_cast<int>(items.size()) - 1)];
  }

  /// A rare result starts as many segments as a common one. Both ends of a segment have the same
  /// integers. Some segments end in a crash, and so lead to the border of a guard.
  std::vector<Segment> first_segments(std::size_t count) {
    const InputDomain& domain = function_.domain;
    const auto starts = draw_mixed(domain, ~seed_, starts_per_segment * count);
    const Answers answers = build_.run(starts, patience_);
    std::map<Words, std::vector<std::size_t>> by_result;
    std::vector<std::size_t> crashes;
    for (std::size_t index = 0; index < starts.count; ++index) {
      if (answers.finished(index) && !domain.is_extreme(starts[index])) {
        by_result[answers.words(index)].push_back(index);
      } else if (answers.crashed(index) && !domain.is_extreme(starts[index])) {
        crashes.push_back(index);
      }
    }
    std::vector<const std::vector<std::size_t>*> groups;
    for (const auto& [results, indices] : by_result) {
      groups.push_back(&indices);
    }
    std::vector<Segment> segments;
    Points far_ends{domain.words};
    for (auto left = groups.size() < (crashes.empty() ? 2 : 1) ? 0 : count; left > 0; --left) {
      const auto near = any_of(*any_of(groups));
      const auto other =
          starts[any_of(left % 3 == 1 && !crashes.empty() ? crashes : *any_of(groups))];
      Segment& segment = segments.emplace_back();
      segment.fill({{starts[near].begin(), starts[near].end()}, answers.words(near)});
      for_each_number(starts[near], [&](const Input& input, std::size_t word) {
        if (input.admits(value_of(*input.format, other[word]))) {
          segment[1].point[word] = other[word];
        }
      });
      far_ends.add(segment[1].point);
    }
    take(segments, far_ends, [](const Segment&, const Words&) { return 1; });
    return segments;
  }

  /// Keeps the half of each segment over which the results change more.
  void halve(std::vector<Segment>& segments) {
    Points middles{function_.domain.words};
    for (const auto& [near, far] : segments) {
      Words middle = near.point;
      for_each_number(middle, [&, &other = far.point](const Input& input, std::size_t word) {
        const Format& format = *input.format;
        middle[word] =
            word_of(format, (value_of(format, middle[word]) + value_of(format, other[word])) / 2);
      });
      middles.add(middle);
    }
    take(segments, middles, [&](const Segment& segment, const Words& results) {
      return change(segment[0].results, results) > change(results, segment[1].results) ? 1 : 0;
    });
  }

  /// Each point takes the place of the end of its segment that `end_for` names.
  template <class EndFor>
  void take(std::vector<Segment>& segments, const Points& points, const EndFor& end_for) {
    const Answers answers = build_.run(points, patience_);
    std::vector<Segment> kept;
    for (std::size_t index = 0; index < segments.size(); ++index) {
      Segment& segment = segments[index];
      if (answers.finished(index) || answers.crashed(index)) {
        const Words results = answers.finished(index) ? answers.words(index) : Words{};
        segment.at(end_for(segment, results)) = {{points[index].begin(), points[index].end()},
                                                 results};
        if (segment[0].results != segment[1].results) {
          kept.push_back(std::move(segment));
        }
      }
    }
    segments = std::move(kept);
  }

  double change(const Words& a, const Words& b) const {
    if (a.empty() != b.empty()) {
      return HUGE_VAL;
    }
    double sum = 0;
    for (std::size_t index = 0; index < a.size(); ++index) {
      const Format& format = *function_.outputs[index].format;
      if (a[index] != b[index]) {
        const double step = std::abs(value_of(format, a[index]) - value_of(format, b[index]));
        sum += std::isnan(step) ? HUGE_VAL : step;
      }
    }
    return sum;
  }

  void add_around(const Words& point, Points& found) {
    for (int turn = 0; turn < neighbours; ++turn) {
      Words moved = point;
      for_each_number(point, [&](const Input& input, std::size_t word) {
        if (turn != 0 && value_of(*input.format, point[word]) != 0) {
          moved[word] = stepped(*input.format, point[word], random_.between(-2, 2));
        }
      });
      if (function_.domain.admits(moved)) {
        found.add(moved);
      }
    }
  }

  const AuditedFunction& function_;
  Build& build_;
  double patience_;
  std::uint64_t seed_;
  Random random_;
};

}  // namespace

Points points_at_jumps(const AuditedFunction& function, Build& build, const Pace& pace,
                       std::uint64_t seed) {
  const auto count = std::min(pace.cases_in(seconds_for_jumps / halvings, most_segments),
                              most_words / function.domain.words + 1);
  return JumpFinder(function, build, pace.patience, seed).find(count);
}

}  // namespace ulpscope::audit
