#pragma once

#include <cmath>
#include <span>

#include "src/commands/diff/common_format.h"
#include "src/commands/diff/scan.h"

// Pairs of values as plain numbers, for the assessment and the hints.
namespace ulpscope::diff {

/// Neighbours are taken in runs of this many values, which begin at its multiples.
inline constexpr std::size_t run_values = 64;

/// Unless both are finite, `a` and `b` are 0, and `gap` is infinite for a class change.
struct Value {
  std::uint64_t position = 0;
  double a = 0;
  double b = 0;
  double gap = 0;  // b - a, also where only a wider format than binary64 tells them apart.

  double size() const { return std::max(std::abs(a), std::abs(b)); }
  /// A size that one wrong value cannot inflate.
  double lesser_size() const { return std::min(std::abs(a), std::abs(b)); }
  double distance() const { return std::abs(gap); }
  double relative_gap() const { return std::abs(gap) / size(); }
  bool has_one_sign() const { return lesser_size() > 0 && (a > 0) == (b > 0); }
};

using Values = std::vector<Value>;

Value value_of(const Format& format, const ValuePair& pair);

/// Reads one segment after another into the same memory.
class SegmentReader {
 public:
  explicit SegmentReader(const Streams& streams) : streams_(streams) {}

  /// Valid until the next call.
  std::span<const Value> read(std::uint64_t segment);

 private:
  const Streams& streams_;

  Values values_;
};

/// All of a small array, or 64 runs from all over a large one.
struct Sample {
  Sample(const Streams& streams, double scale);

  /// Whether it is finite, not zero on both sides, and not a mark for missing or masked data: the
  /// largest value, huge, and the same on both sides.
  bool is_data(const Value& value) const {
    return value.size() > 0 && (value.gap != 0 || value.size() < least_mark);
  }

  /// So few could also be true peaks.
  bool has_few_marks() const { return marks <= 4; }

  double least_mark;
  std::ptrdiff_t marks = 0;
  std::vector<ValuePair> bits;
  Values runs;
  Values data;  // Those of `runs` that are data.
};

/// What is known of two arrays once they have been scanned.
struct Compared {
  const Side& a;
  const Side& b;
  const Streams& streams;
  const Scan& scan;
  const Sample& sample;
  bool has_stated_format;
  unsigned threads;

  /// Not so in a log, whose numbers are unrelated.
  bool has_scale() const { return a.array.has_scale || b.array.has_scale; }
  bool is_all_sampled() const { return sample.runs.size() == streams.count; }
  Value at(std::uint64_t position) const;
  /// The pair that is furthest apart. The scan must have a `worst_absolute`.
  Value furthest() const { return value_of(streams.format, *scan.worst_absolute); }
};

/// The number that `share` of the others lie below, or 0 if there is none.
double quantile(std::vector<double> numbers, double share);

template <class Measure>
double quantile_of(const Values& values, double share, const Measure& measure) {
  std::vector<double> numbers(values.size());
  std::ranges::transform(values, numbers.begin(), measure);
  return quantile(std::move(numbers), share);
}

template <class Test>
Values those_of(std::span<const Value> values, const Test& test) {
  Values chosen;
  std::ranges::copy_if(values, std::back_inserter(chosen), test);
  return chosen;
}

template <class Test>
double share_of(const Values& values, const Test& test) {
  return static_cast<double>(std::ranges::count_if(values, test)) /
         static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

/// Values that are nothing but rounding errors have no digit in common, and often no sign.
bool are_noise(const Values& values);

double rounded_to(const Format& format, double value);

/// The worth of the lowest bit that is set in `value`, which is finite and not zero.
double lowest_bit_of(double value);

}  // namespace ulpscope::diff
