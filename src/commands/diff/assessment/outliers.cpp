#include "src/commands/diff/assessment/outliers.h"

#include <numeric>

#include "src/commands/diff/segment.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::diff {
namespace {

/// Whether `rtol` alone passes two values that differ by `rel` of the larger.
bool is_within(double rel, double rtol) { return rel <= rtol * (1 - rel); }

void add_run(std::span<const Value> run, const Noise& noise, double rtol, Outliers& found) {
  const double surely_small = noise.threshold * noise.step;
  const double surely_tiny = surely_small * noise.floor;
  double atol = found.atol;
  std::optional<double> least_size;
  for (const Value& value : run) {
    const double gap = value.distance();
    double steps = 0;
    if (gap > surely_tiny && gap > surely_small * value.size()) {
      if (!least_size) {
        least_size = std::max(noise.size_of(run), noise.floor);
      }
      steps = noise.steps(value, *least_size);
      if (!found.coarsely_spelt && noise.has_coarse_spelling(value)) {
        found.coarsely_spelt = value;
      }
    }
    if (steps <= noise.threshold) {
      atol = std::max(atol, gap - rtol * std::abs(value.b));
      continue;
    }
    found.region.add(value.position);
    if (std::isinf(gap)) {
      continue;
    }
    if (found.examples.size() < Outliers::most_examples) {
      found.examples.push_back(value);
    }
    if (steps > found.most_steps) {
      found.most_steps = steps;
      found.worst_position = value.position;
    }
    found.most_steps_of_data = std::max(found.most_steps_of_data,
                                        noise.steps(value, std::max(*least_size, noise.data_size)));
    const auto doublings = static_cast<std::size_t>(std::ilogb(steps / noise.threshold));
    ++found.doublings[std::min(doublings, found.doublings.size() - 1)];
  }
  found.atol = atol;
}

/// `later` is of higher positions.
void append(Outliers& found, const Outliers& later) {
  found.region.merge(later.region);
  found.examples.insert(found.examples.end(), later.examples.begin(), later.examples.end());
  found.examples.resize(std::min(found.examples.size(), Outliers::most_examples));
  if (later.most_steps > found.most_steps) {
    found.most_steps = later.most_steps;
    found.worst_position = later.worst_position;
  }
  found.most_steps_of_data = std::max(found.most_steps_of_data, later.most_steps_of_data);
  std::ranges::transform(found.doublings, later.doublings, found.doublings.begin(), std::plus{});
  found.coarsely_spelt = found.coarsely_spelt ? found.coarsely_spelt : later.coarsely_spelt;
  found.atol = std::max(found.atol, later.atol);
}

/// Lists the segments to read again, and raises `atol` to what the others need.
std::vector<std::uint64_t> suspect_segments(const Compared& compared, const Noise& noise,
                                            double rtol, double& atol) {
  constexpr std::size_t few_segments = 4;
  constexpr std::size_t many_segments = 64;
  const auto& segments = compared.scan.segments;
  const auto& worst = compared.scan.worst;
  const double allowed = noise.threshold * noise.step;
  std::vector<std::uint64_t> suspects;
  for (std::uint64_t index = 0; index < segments.size(); ++index) {
    const SegmentBounds& bounds = segments[index];
    if (!bounds.differs() || is_within(bounds.rel(), std::min(rtol, allowed))) {
      continue;
    }
    double least_size = noise.floor;
    // Reading a large array twice would double the time. So there, the largest value of a segment
    // stands for the neighbours, unless it may be a mark for missing data.
    if (segments.size() > many_segments &&
        (worst.empty() || worst.front().position / segment_values != index)) {
      const bool may_be_mark = bounds.scale() > 1024 * noise.data_size;
      least_size = std::max(least_size, may_be_mark ? noise.data_size : bounds.scale() / 2);
    }
    if (segments.size() <= few_segments ||
        (bounds.rel() > allowed && bounds.abs() > allowed * least_size)) {
      suspects.push_back(index);
    } else if (!is_within(bounds.rel(), rtol)) {
      atol = std::max(atol, bounds.abs());
    }
  }
  return suspects;
}

}  // namespace

bool Outliers::stand_apart() const {
  // In the tail that cancellation makes, each doubling holds half as many as the one before.
  const auto all = std::accumulate(doublings.begin(), doublings.end(), std::uint64_t{0});
  if (2 * (doublings[0] + doublings[1]) < all) {
    return true;
  }
  constexpr int wide_gap = 5;
  int empty = 0;
  for (const auto count : doublings) {
    if (count > 0 && empty >= wide_gap) {
      return true;
    }
    empty = count == 0 ? empty + 1 : 0;
  }
  return false;
}

Outliers find_outliers(const Compared& compared, const Noise& noise, double rtol) {
  Outliers all(compared.a.array);
  const auto suspects = suspect_segments(compared, noise, rtol, all.atol);
  if (suspects.empty()) {
    return all;
  }
  std::vector parts(std::min<std::size_t>(1 + suspects.size() / 64, 256), all);
  run_in_parallel(parts.size(), parts.size() == 1 ? 1 : compared.threads, [&](std::size_t part) {
    SegmentReader reader(compared.streams);
    Outliers found = all;
    for (auto index = part * suspects.size() / parts.size();
         index < (part + 1) * suspects.size() / parts.size(); ++index) {
      throw_if_interrupted();
      const auto values = reader.read(suspects[index]);
      for (std::size_t first = 0; first < values.size(); first += run_values) {
        add_run(values.subspan(first, std::min(run_values, values.size() - first)), noise, rtol,
                found);
      }
    }
    parts[part] = std::move(found);
  });
  throw_if_interrupted();
  for (const Outliers& part : parts) {
    append(all, part);
  }
  return all;
}

}  // namespace ulpscope::diff
