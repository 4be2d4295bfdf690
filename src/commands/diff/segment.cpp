#include "src/commands/diff/segment.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>

#include "reference/rounding.h"
#include "src/arrays/layout.h"
#include "support/for_each_cpu.h"

// These loops are written without branches, and take their maxima on bit patterns, so that the
// compiler vectorises them under IEEE rules.
namespace ulpscope::diff {
namespace {

template <class Word>
struct Lanes {
  const Word* a;  // The sign in the top bit, and the steps from zero below it.
  const Word* b;
  const Word* a_values;  // The same numbers as binary32 or binary64.
  const Word* b_values;
  std::size_t count;
  Word max_steps;
  Word fill;
};

template <class Word>
struct Arithmetic {
  using Signed = std::make_signed_t<Word>;
  using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
  static constexpr Word magnitude = ~Word{0} >> 1;

  static Word mask(bool condition) { return Word{0} - Word{condition}; }
  /// Both top bits must be clear, because AVX2 compares 64-bit words only as signed.
  static Word larger(Word x, Word y) {
    return static_cast<Word>(std::max(static_cast<Signed>(x), static_cast<Signed>(y)));
  }
  static Float value(Word bits) { return std::bit_cast<Float>(bits); }

  struct Pair {
    Word top;
    Word finite;  // This and `plain` are masks of all ones or all zeros.
    Word plain;
    Word distance;
  };

  [[gnu::always_inline]] static Pair pair(Word a, Word b, Word max_steps) {
    const Word top = larger(a & magnitude, b & magnitude);
    const Word bottom = (a & magnitude) + (b & magnitude) - top;
    const Word finite = mask(static_cast<Signed>(top) <= static_cast<Signed>(max_steps));
    const Word plain = finite & mask(bottom != 0);
    return {top, finite, plain,
            plain & (static_cast<Signed>(a ^ b) < 0 ? top + bottom : top - bottom)};
  }
};

/// The bit length of `distance`, read from the exponent of its conversion to float. Clearing the
/// second bit keeps that conversion from rounding up.
inline std::uint32_t level_of(std::uint32_t distance) {
  const auto leading =
      static_cast<std::int32_t>(std::min(distance & ~(distance >> 1), 0x7fffffffU));
  const auto field = std::bit_cast<std::int32_t>(static_cast<float>(leading)) >> 23;
  return static_cast<std::uint32_t>(std::max(field - 126, 0));
}

inline std::uint32_t level_of(std::uint64_t distance) {
  const auto high = static_cast<std::uint32_t>(distance >> 32);
  return level_of(high != 0 ? high : static_cast<std::uint32_t>(distance)) + (high != 0 ? 32 : 0);
}

template <class Word>
[[gnu::always_inline]] inline SegmentTotals measure_lanes(const Lanes<Word> in,
                                                          std::uint8_t* __restrict levels) {
  using Math = Arithmetic<Word>;
  Word distance = 0;
  Word abs = 0;
  Word rel = 0;
  Word scale = 0;
  Word has_unmeasured = 0;
  for (std::size_t i = 0; i < in.count; ++i) {
    const auto pair = Math::pair(in.a[i], in.b[i], in.max_steps);
    const Word top =
        Math::larger(in.a_values[i] & Math::magnitude, in.b_values[i] & Math::magnitude);
    const auto gap = std::abs(Math::value(in.a_values[i]) - Math::value(in.b_values[i]));
    distance = std::max(distance, pair.distance);
    abs = Math::larger(abs, std::bit_cast<Word>(gap) & pair.plain);
    rel = Math::larger(rel, std::bit_cast<Word>(gap / Math::value(top)) & pair.plain);
    scale = Math::larger(scale, top & pair.finite & Math::mask(pair.top != in.fill));
    has_unmeasured |= ~pair.plain & (in.a[i] ^ in.b[i]);
    levels[i] = static_cast<std::uint8_t>(level_of(pair.distance));
  }
  return {distance, Math::value(abs), Math::value(rel), Math::value(scale), 0, has_unmeasured != 0};
}

/// Measures binary32 or binary64 pairs at less than half the cost, on the assumption that none is
/// special or far apart. Returns nothing if that turns out to be untrue.
template <class Word>
[[gnu::always_inline]] inline std::optional<SegmentTotals> measure_near_lanes(
    const Lanes<Word> in, std::uint8_t* __restrict levels) {
  using Math = Arithmetic<Word>;
  Word distance = 0;
  Word abs = 0;
  Word rel = 0;
  Word scale = 0;
  for (std::size_t i = 0; i < in.count; ++i) {
    const Word steps = in.a[i] - in.b[i];
    const Word apart = static_cast<typename Math::Signed>(steps) < 0 ? 0 - steps : steps;
    const Word top = Math::larger(in.a[i] & Math::magnitude, in.b[i] & Math::magnitude);
    const auto gap = std::abs(Math::value(in.a[i]) - Math::value(in.b[i]));
    distance = std::max(distance, apart);
    abs = Math::larger(abs, std::bit_cast<Word>(gap));
    // Two zeros give a NaN, which x86 makes negative and so the smaller here.
    rel = Math::larger(rel, std::bit_cast<Word>(gap / Math::value(top)));
    scale = Math::larger(scale, top);
    const auto field = static_cast<std::uint8_t>(
        std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int32_t>(apart))) >> 23);
    levels[i] = std::max<std::uint8_t>(field, 126) - 126;
  }
  // Opposite signs put the patterns at least 2^23 apart, and a zero makes the relative error 1.
  if (distance >= 1 << 23 || !(Math::value(rel) < 1) || scale > in.max_steps || scale == in.fill) {
    return std::nullopt;
  }
  return SegmentTotals{distance, Math::value(abs), Math::value(rel), Math::value(scale)};
}

/// Uses `measure_near_lanes` until it fails, in short stretches so that little work is lost.
template <class Word>
[[gnu::always_inline]] inline SegmentTotals measure_stretches(const Lanes<Word> in,
                                                              std::uint8_t* levels) {
  constexpr std::size_t stretch = 1024;
  SegmentTotals totals;
  bool was_near = true;
  for (std::size_t start = 0; start < in.count; start += stretch) {
    const Lanes<Word> part{
        in.a + start, in.b + start, in.a + start, in.b + start, std::min(stretch, in.count - start),
        in.max_steps, in.fill};
    const auto near = was_near ? measure_near_lanes(part, levels + start) : std::nullopt;
    const auto own = near ? *near : measure_lanes(part, levels + start);
    was_near = near.has_value();
    totals = {std::max(totals.distance, own.distance),
              std::max(totals.abs, own.abs),
              std::max(totals.rel, own.rel),
              std::max(totals.scale, own.scale),
              0,
              totals.has_unmeasured || own.has_unmeasured};
  }
  return totals;
}

template <class Word>
[[gnu::always_inline]] inline std::uint64_t count_failing(const Lanes<Word> in,
                                                          const Limits limits) {
  using Math = Arithmetic<Word>;
  using Float = typename Math::Float;
  const auto steps = static_cast<Word>(std::min<Bits>(limits.steps, ~Word{0}));
  const auto count = [&](const auto& is_beyond) __attribute__((always_inline)) {
    Word failing = 0;
    for (std::size_t i = 0; i < in.count; ++i) {
      failing += Word{Math::pair(in.a[i], in.b[i], in.max_steps).distance > steps} &
                 Word{is_beyond(Math::value(in.a_values[i]), Math::value(in.b_values[i]))};
    }
    return failing;
  };
  const auto is_beyond_abs_and_rel = [&](double a, double b) {
    const double gap = std::abs(a - b);
    return bool((gap > limits.abs) & (gap / std::max(std::abs(a), std::abs(b)) > limits.rel));
  };
  const bool has_abs_or_rel = limits.abs >= 0 || limits.rel >= 0;
  if (!limits.numpy.is_given) {
    return has_abs_or_rel ? count(is_beyond_abs_and_rel) : count([](auto, auto) { return true; });
  }
  if (!has_abs_or_rel && in.a == in.a_values && limits.numpy.rtol <= 1) {
    // The lanes' own arithmetic rounds as numpy's does.
    const auto rtol = static_cast<Float>(limits.numpy.rtol);
    const auto atol = static_cast<Float>(limits.numpy.atol);
    return count([&](Float a, Float b) { return std::abs(a - b) > atol + rtol * std::abs(b); });
  }
  return count([&](double a, double b) {
    return bool(is_beyond_abs_and_rel(a, b) & !limits.numpy.passes(std::abs(a - b), std::abs(b)));
  });
}

template <class Word>
[[gnu::always_inline]] inline SegmentTotals measure_and_check(const Lanes<Word> in,
                                                              const Limits& limits,
                                                              std::uint8_t* levels) {
  auto totals = in.a == in.a_values ? measure_stretches(in, levels) : measure_lanes(in, levels);
  // The maxima may have been rounded to binary32.
  constexpr double margin = 1 + 0x1p-20;
  if (limits.is_given && totals.distance > limits.steps && totals.abs * margin > limits.abs &&
      totals.rel * margin > limits.rel && totals.abs * margin > limits.numpy.atol &&
      totals.rel * margin >= limits.numpy.rtol * (1 - totals.rel * margin)) {
    totals.failing = count_failing(in, limits);
  }
  return totals;
}

template <class Word>
[[gnu::always_inline]] inline double largest_magnitude(const Word* values, std::size_t count,
                                                       Word max_steps, Word fill) {
  using Math = Arithmetic<Word>;
  Word scale = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Word own = values[i] & Math::magnitude;
    scale = Math::larger(scale, own & Math::mask(Math::larger(own, max_steps) == max_steps) &
                                    Math::mask(own != fill));
  }
  return Math::value(scale);
}

using Single = std::uint32_t;
using Double = std::uint64_t;

ULPSCOPE_FOR_EACH_CPU SegmentTotals measure_single(const Single* a, const Single* b,
                                                   std::size_t count, Single fill,
                                                   const Limits& limits, std::uint8_t* levels) {
  return measure_and_check<Single>({a, b, a, b, count, Single{f32.max_steps}, fill}, limits,
                                   levels);
}

ULPSCOPE_FOR_EACH_CPU SegmentTotals measure_double(const Double* a, const Double* b,
                                                   std::size_t count, Double fill,
                                                   const Limits& limits, std::uint8_t* levels) {
  return measure_and_check<Double>({a, b, a, b, count, Double{f64.max_steps}, fill}, limits,
                                   levels);
}

ULPSCOPE_FOR_EACH_CPU SegmentTotals measure_narrow(const Lanes<Single>& in, const Limits& limits,
                                                   std::uint8_t* levels) {
  return measure_and_check(in, limits, levels);
}

ULPSCOPE_FOR_EACH_CPU double scale_single(const Single* values, std::size_t count, Single fill) {
  return largest_magnitude(values, count, Single{f32.max_steps}, fill);
}

ULPSCOPE_FOR_EACH_CPU double scale_double(const Double* values, std::size_t count, Double fill) {
  return largest_magnitude(values, count, Double{f64.max_steps}, fill);
}

/// A narrow format's values, widened to 32 bits.
struct Widened {
  std::array<Single, segment_values> steps;
  std::array<Single, segment_values> values;

  Widened(const Format& format, std::span<const Single> as_binary32, const std::byte* from,
          std::size_t count) {
    if (format == tf32) {
      std::memcpy(values.data(), from, count * sizeof(Single));
      std::transform(values.begin(), values.begin() + count, steps.begin(), [](Single bits) {
        return (bits & 0x80000000) | (bits & 0x7fffffff) >> tf32.padding_bits;
      });
    } else if (format.storage_bytes() == 1) {
      look_up(format.width, as_binary32.data(), reinterpret_cast<const std::uint8_t*>(from), count);
    } else {
      look_up(format.width, as_binary32.data(), reinterpret_cast<const std::uint16_t*>(from),
              count);
    }
  }

  template <class Code>
  void look_up(int width, const Single* as_binary32, const Code* codes, std::size_t count) {
    const Single sign = 1U << (width - 1);
    for (std::size_t i = 0; i < count; ++i) {
      steps[i] = (codes[i] & sign) << (32 - width) | (codes[i] & (sign - 1));
      values[i] = as_binary32[codes[i]];
    }
  }
};

}  // namespace

// The table is made once, since a file may hold thousands of small arrays.
std::span<const Single> all_as_binary32(const Format& format) {
  static std::mutex filling;
  static std::map<std::string, std::vector<Single>> tables;
  const std::lock_guard lock(filling);
  auto& table = tables[std::string(format.name)];
  for (Bits bits = table.size(); bits < bit(format.width); ++bits) {
    table.push_back(static_cast<Single>(encode(f32, decode(format, bits))));
  }
  return table;
}

SegmentComparer::SegmentComparer(const Format& format, const Limits& limits, Bits fill)
    : format_(format),
      limits_(limits),
      fill_(format.is_integer() ? 0 : steps_from_zero(format, fill)) {
  if (is_vectorised() && format.width <= 16) {
    as_binary32_ = all_as_binary32(format);
  }
}

SegmentTotals SegmentComparer::measure(const std::byte* a, const std::byte* b, std::size_t count,
                                       std::uint8_t* levels) const {
  SegmentTotals totals;
  if (format_ == f32) {
    totals = measure_single(reinterpret_cast<const Single*>(a), reinterpret_cast<const Single*>(b),
                            count, static_cast<Single>(fill_), limits_, levels);
  } else if (format_ == f64) {
    totals = measure_double(reinterpret_cast<const Double*>(a), reinterpret_cast<const Double*>(b),
                            count, static_cast<Double>(fill_), limits_, levels);
  } else if (is_vectorised()) {
    const Widened x(format_, as_binary32_, a, count);
    const Widened y(format_, as_binary32_, b, count);
    totals =
        measure_narrow({x.steps.data(), y.steps.data(), x.values.data(), y.values.data(), count,
                        static_cast<Single>(format_.max_steps), static_cast<Single>(fill_)},
                       limits_, levels);
  }
  if (!is_vectorised() || std::isinf(totals.abs)) {  // The subtraction overflowed.
    std::fill_n(levels, count, 0);
    return {.scale = totals.scale, .has_unmeasured = true};
  }
  return totals;
}

double SegmentComparer::scale_of(const std::byte* values, std::size_t count) const {
  if (format_ == f32) {
    return scale_single(reinterpret_cast<const Single*>(values), count, static_cast<Single>(fill_));
  }
  if (format_ == f64) {
    return scale_double(reinterpret_cast<const Double*>(values), count, static_cast<Double>(fill_));
  }
  if (is_vectorised()) {
    std::array<std::uint8_t, segment_values> unused{};
    return measure(values, values, count, unused.data()).scale;
  }
  double scale = 0;
  for (std::size_t index = 0; index < count; ++index) {
    Bits bits = 0;
    std::memcpy(&bits, values + index * format_.storage_bytes(), format_.storage_bytes());
    const Real value = decode(format_, bits);
    scale = value.is_finite() ? std::max(scale, std::abs(to_double(value))) : scale;
  }
  return scale;
}

ULPSCOPE_FOR_EACH_CPU void count_levels(const std::uint8_t* levels, std::size_t count, int highest,
                                        std::uint64_t* histogram) {
  // A byte counts for each of 32 lanes, and a segment is too short to overflow it.
  using Bytes = std::uint8_t __attribute__((vector_size(32)));
  static_assert(segment_values / sizeof(Bytes) < 256);
  const std::size_t whole = count - count % sizeof(Bytes);
  for (int first = 1; first <= highest; first += 4) {
    std::array<Bytes, 4> tallies{};
    for (std::size_t i = 0; i < whole; i += sizeof(Bytes)) {
      Bytes some;
      std::memcpy(&some, levels + i, sizeof some);
      for (int step = 0; step < 4; ++step) {
        tallies[step] -= some == static_cast<std::uint8_t>(first + step);
      }
    }
    for (int step = 0; step < 4; ++step) {
      std::uint32_t sum = 0;
      for (const std::uint8_t lane :
           std::bit_cast<std::array<std::uint8_t, sizeof(Bytes)>>(tallies[step])) {
        sum += lane;
      }
      histogram[first + step] += sum;
    }
  }
  for (std::size_t i = whole; i < count; ++i) {
    histogram[levels[i]] += levels[i] != 0 ? 1 : 0;
  }
}

ULPSCOPE_FOR_EACH_CPU void add_to_map(const std::uint8_t* levels, std::size_t count,
                                      std::uint64_t position, DiffMap& map) {
  const std::uint64_t width = map.column_edges.back();
  const std::size_t columns = map.column_edges.size() - 1;
  for (std::size_t done = 0; done < count;) {
    const std::uint64_t at = position + done;
    const auto row = piece_at(map.row_edges, at / width);
    const auto column = piece_at(map.column_edges, at % width);
    const auto length = std::min<std::uint64_t>(
        count - done, columns == 1 ? map.row_edges[row + 1] * width - at
                                   : map.column_edges[column + 1] - at % width);
    std::uint16_t differing = 0;
    std::uint8_t highest = 0;
    for (std::size_t i = done; i < done + length; ++i) {
      differing += std::min<std::uint8_t>(levels[i], 1);
      highest = std::max(highest, levels[i]);
    }
    map.differing[row * columns + column] += differing;
    map.ulp_bits[row * columns + column] =
        std::max<int>(map.ulp_bits[row * columns + column], highest);
    done += length;
  }
}

}  // namespace ulpscope::diff
