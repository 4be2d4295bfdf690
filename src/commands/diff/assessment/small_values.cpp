#include "src/commands/diff/assessment/small_values.h"

#include <numeric>

namespace ulpscope::diff {
namespace {

bool are_many(const Compared& compared, std::uint64_t count) {
  return count >= 8 || count * 20 > compared.sample.data.size();
}

/// Where values come near zero by chance, 15 times as many are within a factor of 16 below a
/// relative difference as are above it. This goes by the scan's histogram, and so by every value.
bool exceed_chance(const Compared& compared, double far, std::uint64_t outliers) {
  const auto& histogram = compared.scan.histogram;
  const int level = std::max(1, std::ilogb(far) + compared.streams.format.fraction_bits + 1);
  const auto count_from = [&](int first) {
    return std::accumulate(histogram.begin() + std::max(first, 1), histogram.end(),
                           std::uint64_t{0});
  };
  const auto above = count_from(level) - std::min(count_from(level), outliers);
  return above > count_from(level - 4) - count_from(level) && are_many(compared, above);
}

/// The sample's, or else those of a few segments from all over the array.
template <class Test>
Values far_examples(const Compared& compared, double far, const Test& is_far) {
  constexpr std::size_t enough = 16;
  Values examples = those_of(compared.sample.data, is_far);
  if (examples.size() >= enough || compared.is_all_sampled()) {
    return examples;
  }
  std::vector<std::uint64_t> segments;
  for (std::uint64_t index = 0; index < compared.scan.segments.size(); ++index) {
    if (compared.scan.segments[index].rel() > far) {
      segments.push_back(index);
    }
  }
  examples.clear();
  SegmentReader reader(compared.streams);
  for (std::size_t index = 0; index < segments.size();
       index += 1 + segments.size() / (2 * enough)) {
    const Values more = those_of(reader.read(segments[index]), is_far);
    examples.insert(examples.end(), more.begin(), more.end());
  }
  return examples;
}

bool point_one_way(const Values& values) {
  const double growing =
      share_of(values, [](const Value& value) { return std::abs(value.b) > std::abs(value.a); });
  const double alike = share_of(values, [](const Value& value) {
    return value.has_one_sign() && value.relative_gap() < 0.75;
  });
  return values.size() >= 16 && alike >= 0.95 && std::max(growing, 1 - growing) >= 0.95;
}

/// Noise that came from the large values is about the size of their last digits. It swamps the
/// smallest values, or at least does not shrink with them.
bool show_a_noise_floor(const Values& values, const Noise& noise) {
  const auto size = std::mem_fn(&Value::size);
  const double low = quantile_of(values, 0.25, size);
  const double high = quantile_of(values, 0.75, size);
  const Values smallest = those_of(values, [&](const Value& value) { return value.size() <= low; });
  const Values largest = those_of(values, [&](const Value& value) { return value.size() >= high; });
  const auto steps_in = [&](const Values& some) {
    return quantile_of(some, 0.5, std::mem_fn(&Value::distance)) / noise.data_size / noise.step;
  };
  if (are_noise(smallest)) {
    return steps_in(largest) >= 1e-3;
  }
  return high >= 8 * low && steps_in(smallest) >= std::max(0.02, steps_in(largest) / 3);
}

/// When large terms cancel, the results differ by a few of the terms' last places. So whatever
/// factor follows, many differences are one amount times a power of two, with either sign.
bool are_last_places(const Values& values, const Noise& noise) {
  constexpr int bins = 64;
  std::array<std::size_t, bins> counts{};
  for (const Value& value : values) {
    if (value.distance() > 256 * noise.step * value.size()) {
      const double binades = std::log2(value.distance());
      ++counts[static_cast<int>((binades - std::floor(binades)) * bins) % bins];
    }
  }
  std::size_t most = 0;
  for (int bin = 0; bin < bins; ++bin) {
    most = std::max(most, counts[bin] + counts[(bin + 1) % bins]);
  }
  const double up = share_of(values, [](const Value& value) { return value.gap > 0; });
  return 3 * most > values.size() && std::min(up, 1 - up) > 0.2;
}

/// Whether the other values of that size differ far less, in absolute terms.
bool stands_out_among_peers(const Compared& compared, const Noise& noise, const Value& value) {
  const double size = value.lesser_size() > 0 ? value.lesser_size() : value.size();
  const Values peers = those_of(compared.sample.data, [&](const Value& other) {
    return other.position != value.position && other.size() < 16 * size && 16 * other.size() > size;
  });
  const double usual = quantile_of(peers, 0.9, std::mem_fn(&Value::distance));
  return peers.size() >= 16 && noise.excess(value) > 1000 * usual;
}

}  // namespace

std::optional<SmallValueDoubt> doubt_small_values(const Compared& compared, const Noise& noise,
                                                  std::uint64_t outliers) {
  const double far =
      std::min(0.25, std::max(noise.limits.gross, 16 * noise.threshold) * noise.step);
  if (!compared.has_scale() || compared.scan.max_rel <= far) {
    return std::nullopt;
  }
  const auto is_far = [&](const Value& value) {
    return value.size() > 0 && noise.steps(value, 0) * noise.step > far &&
           (outliers == 0 || noise.steps(value, noise.floor) <= noise.threshold);
  };
  const Values examples =
      exceed_chance(compared, far, outliers) ? far_examples(compared, far, is_far) : Values{};
  if (are_many(compared, examples.size()) && !show_a_noise_floor(examples, noise)) {
    // Much larger ones may have come near zero by chance.
    const double largest = 30 * quantile_of(examples, 0.5, std::mem_fn(&Value::size));
    Region region(compared.a.array);
    for (const Value& value : examples) {
      if (value.size() <= largest) {
        region.add(value.position);
      }
    }
    return SmallValueDoubt{examples[examples.size() / 2], false, point_one_way(examples),
                           compared.is_all_sampled() ? region.name() : std::nullopt};
  }
  const Value worst = value_of(compared.streams.format, compared.scan.worst.front());
  if (is_far(worst) && stands_out_among_peers(compared, noise, worst)) {
    return SmallValueDoubt{worst, true, false};
  }
  return std::nullopt;
}

bool may_be_remainders(const Compared& compared, const Noise& noise, const Values& differing) {
  if (differing.empty() || !compared.scan.worst_absolute || noise.step > 0x1p-23) {
    return false;
  }
  const double largest_gap = compared.furthest().distance();
  const bool share_no_digit =
      quantile_of(differing, 0.5, std::mem_fn(&Value::relative_gap)) >= 0.01;
  const bool are_random = differing.size() < 16 || are_noise(differing);
  // The terms may have been as large as a value that both sides share, or else near 1.
  if (share_no_digit && are_random &&
      ((largest_gap <= 4 * noise.step * compared.scan.scale && compared.sample.has_few_marks()) ||
       quantile_of(differing, 1, std::mem_fn(&Value::size)) <= 256 * noise.step)) {
    return true;
  }
  return differing.size() >= 16 && are_last_places(differing, noise) &&
         largest_gap <= 64 * quantile_of(differing, 0.5, std::mem_fn(&Value::distance));
}

}  // namespace ulpscope::diff
