#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

// NVIDIA's special-function unit (MUFU), bit for bit, on binary32 encodings. Each function picks a
// row of a table with the leading bits of its argument and evaluates a quadratic in the next 17,
// as in Oberman and Siu, "A High-Performance Area-Efficient Multifunction Interpolator" (2005).
// Every constant here was measured on an H100. `At` is that evaluation: `Interpolation`, or a probe
// of tests/tools/derive_tables.cpp, which fits the rows.
namespace ulpscope::sfu {

struct Row {
  std::int64_t constant;
  std::int32_t slope;
  std::int32_t curvature;
};

inline constexpr int offset_bits = 17;
inline constexpr std::uint32_t row_length = 1U << offset_bits;

/// Where each function's rows begin.
namespace first_row {
inline constexpr std::uint32_t rcp = 0;
inline constexpr std::uint32_t rsqrt = rcp + 128;
inline constexpr std::uint32_t sqrt = rsqrt + 128;
inline constexpr std::uint32_t ex2 = sqrt + 128;
inline constexpr std::uint32_t lg2 = ex2 + 64;
inline constexpr std::uint32_t sin = lg2 + 64;
inline constexpr std::uint32_t tanh = sin + 64;
inline constexpr std::uint32_t end = tanh + 51;
}  // namespace first_row

extern const std::array<Row, first_row::end> rows;

/// For each offset, its square over 2^19, from a squarer that leaves out the partial products
/// below that.
extern const std::array<std::uint16_t, row_length> truncated_squares;

struct Interpolation {
  /// `place` is the offset, with the row's number after `first` above it.
  std::int64_t operator()(std::uint32_t first, std::uint32_t place) const {
    const Row& row = rows[first + (place >> offset_bits)];
    const std::uint32_t offset = place % row_length;
    return row.constant + std::int64_t{row.slope} * offset +
           std::int64_t{row.curvature} * truncated_squares[offset];
  }
};

inline constexpr std::uint32_t sign_bit = 0x80000000;
inline constexpr std::uint32_t one = 0x3f800000;
inline constexpr std::uint32_t infinity = 0x7f800000;
inline constexpr std::uint32_t nan = 0x7fffffff;
inline constexpr std::uint32_t fraction_mask = 0x7fffff;

/// An argument as the unit reads it: a subnormal is zero.
struct Fields {
  explicit Fields(std::uint32_t bits)
      : sign(bits & sign_bit),
        exponent(static_cast<int>(bits >> 23 & 0xff) - 127),
        fraction(bits & fraction_mask) {}

  bool is_zero() const { return exponent == -127; }
  bool is_finite() const { return exponent != 128; }
  bool is_nan() const { return !is_finite() && fraction != 0; }
  bool is_below_zero() const { return sign != 0 && !is_zero(); }

  /// The low 32 bits of the whole part of |x| 2^scale.
  std::uint32_t fixed_point(int scale) const {
    const int shift = std::clamp(exponent + scale - 23, -32, 32) + 32;
    return shift == 64
               ? 0
               : static_cast<std::uint32_t>(std::uint64_t{fraction | 1U << 23} << shift >> 32);
  }

  std::uint32_t sign;
  int exponent;
  std::uint32_t fraction;
};

/// sum x 2^scale, cut to binary32 and flushed. `sum` is in [0, 2^53).
inline std::uint32_t truncated(std::int64_t sum, int scale) {
  const auto bits = (std::bit_cast<std::int64_t>(static_cast<double>(sum)) >> 29) +
                    std::int64_t{scale + 127 - 1023} * (1 << 23);
  return bits <= fraction_mask ? 0 : static_cast<std::uint32_t>(bits);
}

template <class At = Interpolation>
std::uint32_t rcp(std::uint32_t bits, At at = {}) {
  const Fields x(bits);
  if (x.is_zero() || !x.is_finite()) {
    return x.is_nan() ? nan : x.sign | (x.is_zero() ? infinity : 0);
  }
  return x.sign |
         (x.fraction == 0 ? truncated(1, -x.exponent)
                          : truncated(at(first_row::rcp, x.fraction << 1), -40 - x.exponent));
}

/// The rows of both roots span [1, 4).
inline std::uint32_t place_in_two_binades(const Fields& x) {
  return static_cast<std::uint32_t>(x.exponent & 1) << 23 | x.fraction;
}

template <class At = Interpolation>
std::uint32_t rsqrt(std::uint32_t bits, At at = {}) {
  const Fields x(bits);
  if (x.is_nan() || x.is_below_zero()) {
    return nan;
  }
  if (x.is_zero() || !x.is_finite()) {
    return x.is_zero() ? x.sign | infinity : 0;
  }
  const auto place = place_in_two_binades(x);
  const int scale = -(x.exponent >> 1);
  return place == 0 ? truncated(1, scale) : truncated(at(first_row::rsqrt, place), scale - 40);
}

template <class At = Interpolation>
std::uint32_t sqrt(std::uint32_t bits, At at = {}) {
  const Fields x(bits);
  if (x.is_nan() || x.is_below_zero()) {
    return nan;
  }
  if (x.is_zero() || !x.is_finite()) {
    return x.is_zero() ? x.sign : infinity;
  }
  return truncated(at(first_row::sqrt, place_in_two_binades(x)), (x.exponent >> 1) - 40);
}

template <class At = Interpolation>
std::uint32_t ex2(std::uint32_t bits, At at = {}) {
  const Fields x(bits);
  if (x.exponent >= 7) {
    return x.is_nan() ? nan : x.sign != 0 ? 0 : infinity;
  }
  auto power = static_cast<std::int32_t>(x.fixed_point(23));
  if (x.sign != 0) {
    // Only whole numbers are negated exactly.
    power = (power & fraction_mask) == 0 ? -power : ~power;
  }
  return truncated(at(first_row::ex2, power & fraction_mask), (power >> 23) - 40);
}

template <class At = Interpolation>
std::uint32_t lg2(std::uint32_t bits, At at = {}) {
  const Fields x(bits);
  if (x.is_nan() || x.is_below_zero()) {
    return nan;
  }
  if (x.is_zero() || !x.is_finite() || bits == one) {
    return x.is_zero() ? sign_bit | infinity : bits == one ? 0 : infinity;
  }
  const std::int64_t sum =
      (at(first_row::lg2, x.fraction) >> 2) + x.exponent * (std::int64_t{1} << 36);
  return sum < 0 ? sign_bit | truncated(~sum, -36) : truncated(sum, -36);
}

/// The sine of `phase` / 2^25 turns. The rows span the first quadrant.
template <class At>
std::uint32_t sine_of_phase(std::uint32_t phase, At at) {
  const std::uint32_t place = ((phase >> 23 & 1) != 0 ? ~phase : phase) & fraction_mask;
  return (phase << 7 & sign_bit) | truncated(at(first_row::sin, place), -38);
}

/// The unit works in turns, so a multiplication toward zero by 1 / 2 pi always comes before it.
inline std::uint32_t in_turns(std::uint32_t radians) {
  const double exact = double{std::bit_cast<float>(radians)} * std::bit_cast<float>(0x3e22f983);
  const auto cut = std::bit_cast<std::uint64_t>(exact) & ~std::uint64_t{0} << 29;
  return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(cut)));
}
template <class At = Interpolation>
std::uint32_t sin(std::uint32_t bits, At at = {}) {
  const Fields x(in_turns(bits));
  return x.is_finite() ? x.sign ^ sine_of_phase(x.fixed_point(25), at) : nan;
}

template <class At = Interpolation>
std::uint32_t cos(std::uint32_t bits, At at = {}) {
  const Fields x(in_turns(bits));
  return x.is_finite() ? sine_of_phase(x.fixed_point(25) + (1U << 23), at) : nan;
}

template <class At = Interpolation>
std::uint32_t tanh(std::uint32_t bits, At at = {}) {
  struct Binade {
    std::uint32_t first;
    int ignored_bits;  // Six leave one row for the binade, and each fewer doubles the rows.
    int scale;
  };
  // From 2^-8 to 8. Below, the result is the argument; above, it is 1.
  static constexpr std::array<Binade, 11> binades{{{0, 6, -41},
                                                   {1, 6, -40},
                                                   {2, 6, -39},
                                                   {3, 5, -40},
                                                   {5, 5, -39},
                                                   {7, 4, -39},
                                                   {11, 4, -38},
                                                   {15, 4, -37},
                                                   {19, 3, -39},
                                                   {27, 2, -40},
                                                   {43, 3, -40}}};
  const Fields x(bits);
  if (x.exponent < -8 || x.exponent >= 3) {
    return x.is_nan() ? nan : x.exponent < 0 ? bits : x.sign | one;
  }
  const auto& [first, ignored_bits, scale] = binades[x.exponent + 8];
  return x.sign | truncated(at(first_row::tanh + first, x.fraction >> ignored_bits), scale);
}

// The binary64 forms map the upper word of the argument to that of the result.
std::uint32_t rcp_upper_word(std::uint32_t word);
std::uint32_t rsqrt_upper_word(std::uint32_t word);

}  // namespace ulpscope::sfu
