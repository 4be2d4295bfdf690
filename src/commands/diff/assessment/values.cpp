#include "src/commands/diff/assessment/values.h"

#include "reference/rounding.h"
#include "src/commands/diff/segment.h"
#include "vectors/sampler.h"

namespace ulpscope::diff {
namespace {

[[gnu::always_inline]] inline Value value_from(std::uint64_t position, double a, double b) {
  if (std::isfinite(b - a)) {
    return {position, a, b, b - a};
  }
  if (std::isfinite(a) && std::isfinite(b)) {
    return {position, a, b, std::copysign(std::numeric_limits<double>::max(), b)};
  }
  return {position, 0, 0, a == b || (std::isnan(a) && std::isnan(b)) ? 0 : HUGE_VAL};
}

}  // namespace

Value value_of(const Format& format, const ValuePair& pair) {
  if (format == f32) {
    return value_from(pair.position, std::bit_cast<float>(static_cast<std::uint32_t>(pair.a)),
                      std::bit_cast<float>(static_cast<std::uint32_t>(pair.b)));
  }
  if (format == f64) {
    return value_from(pair.position, std::bit_cast<double>(static_cast<std::uint64_t>(pair.a)),
                      std::bit_cast<double>(static_cast<std::uint64_t>(pair.b)));
  }
  const Real a = decode(format, pair.a);
  const Real b = decode(format, pair.b);
  Value value = value_from(pair.position, to_double(a), to_double(b));
  if ((format.width > f64.width || format.is_integer()) && a.is_finite() && b.is_finite()) {
    const double gap = Difference(format, pair.a, pair.b).abs;
    value.gap = compare(a, b) < 0 ? gap : -gap;
  }
  return value;
}

std::span<const Value> SegmentReader::read(std::uint64_t segment) {
  const auto first = segment * segment_values;
  const std::size_t count = std::min<std::uint64_t>(segment_values, streams_.count - first);
  values_.resize(count);
  const Format& format = streams_.format;
  const auto read_as = [&]<class Word>(Word, const auto& number) {
    std::vector<Word> words(2 * count);
    streams_.a(first, count, reinterpret_cast<std::byte*>(words.data()));
    streams_.b(first, count, reinterpret_cast<std::byte*>(words.data() + count));
    for (std::size_t index = 0; index < count; ++index) {
      values_[index] =
          value_from(first + index, number(words[index]), number(words[count + index]));
    }
  };
  if (format == f32) {
    read_as(float{}, std::identity{});
  } else if (format == f64) {
    read_as(double{}, std::identity{});
  } else if (format.width == 16) {
    read_as(std::uint16_t{}, [table = all_as_binary32(format)](std::uint16_t bits) {
      return std::bit_cast<float>(table[bits]);
    });
  } else {
    std::ranges::transform(pairs_from(streams_, first, count), values_.begin(),
                           [&](const ValuePair& pair) { return value_of(format, pair); });
  }
  return values_;
}

Sample::Sample(const Streams& streams, double scale) : least_mark(std::max(scale, 999.0)) {
  constexpr std::uint64_t most_runs = 64;
  const auto whole_runs = streams.count / run_values;
  if (whole_runs <= 2 * most_runs) {
    bits = pairs_from(streams, 0, streams.count);
  } else {
    // Even spacing would meet the same columns of a matrix every time.
    Random random(0);
    for (std::uint64_t part = 0; part < most_runs; ++part) {
      const auto run = part * whole_runs / most_runs + random.next() % (whole_runs / most_runs);
      const auto pairs = pairs_from(streams, run * run_values, run_values);
      bits.insert(bits.end(), pairs.begin(), pairs.end());
    }
  }
  runs.resize(bits.size());
  std::ranges::transform(bits, runs.begin(),
                         [&](const ValuePair& pair) { return value_of(streams.format, pair); });
  data = those_of(runs, [&](const Value& value) { return is_data(value); });
  marks = std::ranges::count_if(
      runs, [&](const Value& value) { return value.size() > 0 && !is_data(value); });
}

Value Compared::at(std::uint64_t position) const {
  return value_of(streams.format, pairs_from(streams, position, 1).front());
}

double quantile(std::vector<double> numbers, double share) {
  if (numbers.empty()) {
    return 0;
  }
  const auto place = numbers.begin() +
                     static_cast<std::ptrdiff_t>(share * static_cast<double>(numbers.size() - 1));
  std::ranges::nth_element(numbers, place);
  return *place;
}

bool are_noise(const Values& values) {
  return quantile_of(values, 0.5, std::mem_fn(&Value::relative_gap)) >= 0.1 &&
         share_of(values, std::mem_fn(&Value::has_one_sign)) <= 0.9;
}

double rounded_to(const Format& format, double value) {
  return to_double(decode(format, encode(format, from_double(value))));
}

double lowest_bit_of(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const bool is_power_of_two = (bits & low_bits(f64.fraction_bits)) == 0;
  return std::abs(value) - (is_power_of_two ? 0 : std::bit_cast<double>(bits & (bits - 1)));
}

}  // namespace ulpscope::diff
