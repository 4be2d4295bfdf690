#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// What an NVIDIA GPU does where the CPU that stands in for it would do otherwise.
namespace ulpscope {

inline constexpr float smallest_normal = 0x1p-126F;

inline float flushed(float value) {
  return std::fabs(value) < smallest_normal ? std::copysign(0.0F, value) : value;
}

/// Underflow is detected after rounding to 24 bits with no limit on the exponent, so a result that
/// reaches the smallest normal only by rounding in subnormal position is flushed too. `doubled` is
/// the same operation with twice the exact result.
inline float flushed(float value, float doubled) {
  const float unbounded =
      std::fabs(value) == smallest_normal ? std::fabs(doubled) : std::fabs(2 * value);
  return unbounded < 2 * smallest_normal ? std::copysign(0.0F, value) : value;
}

/// Binary32 arithmetic has one NaN.
template <class... Operands>
float with_gpu_nan(float result, Operands... /*operands*/) {
  return std::isnan(result) ? std::bit_cast<float>(0x7fffffff) : result;
}

/// Binary64 arithmetic passes on the first NaN among `operands`, made quiet.
template <class... Operands>
double with_gpu_nan(double result, Operands... operands) {
  double chosen = 0;
  ((chosen = std::isnan(chosen) ? chosen : operands), ...);
  constexpr std::uint64_t quiet = 0x0008000000000000;
  constexpr std::uint64_t of_invalid_operation = 0xfff8000000000000;
  const auto nan =
      std::isnan(chosen) ? std::bit_cast<std::uint64_t>(chosen) | quiet : of_invalid_operation;
  return std::isnan(result) ? std::bit_cast<double>(nan) : result;
}

template <class Float>
Float gpu_fma(Float a, Float b, Float c) {
  return with_gpu_nan(std::fma(a, b, c), b, c, a);
}

/// a + b for a second rounding to a narrower format: an inexact sum gets an odd last bit (Boldo
/// and Melquiond, "Emulation of FMA and correctly rounded sums", 2008). Needs rounding to nearest.
inline double sum_rounded_to_odd(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<std::uint64_t>(sum) & 1) != 0) {
    return sum;
  }
  return std::nextafter(sum, std::copysign(HUGE_VAL, error));
}

}  // namespace ulpscope
