#include <gtest/gtest.h>

#include <cmath>

#include "reference/measures.h"

namespace ulpscope {
namespace {

constexpr Bits largest = 0x7f7fffff;
constexpr Bits infinity = 0x7f800000;
constexpr Real beyond_range = Real::scaled(false, 1, 130);

TEST(ResultError, AnOverflowIsMeasuredFromTheCorrectlyRoundedResult) {
  EXPECT_EQ(ulp_error(f32, largest, beyond_range, Rounding::zero), 0);
  EXPECT_EQ(ulp_error(f32, largest - 3, beyond_range, Rounding::down), 3);
  EXPECT_EQ(ulp_error(f32, infinity, beyond_range), 0);
  EXPECT_TRUE(std::isinf(ulp_error(f32, largest, beyond_range)));
  EXPECT_TRUE(std::isinf(ulp_error(f32, infinity, beyond_range, Rounding::zero)));
}

TEST(ResultError, JustAboveTheLargestNumberIsNoOverflow) {
  EXPECT_EQ(ulp_error(f32, largest, Real::scaled(false, 4 * 0xffffff + 1, 102)), 0.25);
}

TEST(ResultError, OnlyANanIsRightForANanAndEitherZeroForAZero) {
  EXPECT_EQ(ulp_error(f32, 0xffc00001, Real::nan()), 0);
  EXPECT_TRUE(std::isinf(ulp_error(f32, 0, Real::nan())));
  EXPECT_TRUE(std::isinf(ulp_error(f32, 0x7fc00000, Real::zero())));
  EXPECT_TRUE(std::isinf(ulp_error(f32, infinity, Real::infinity(true))));
  EXPECT_EQ(ulp_error(f32, 0x80000000, Real::zero()), 0);
}

TEST(ResultError, OnlyAFiniteResultWithAFiniteOriginIsMeasured) {
  const ResultError below_largest(f32, largest - 3, beyond_range, Rounding::zero);
  EXPECT_EQ(below_largest.ulps_if_measured(), 3);
  EXPECT_EQ(below_largest.absolute(), 3 * 0x1p104);
  const ResultError right_infinity(f32, infinity, beyond_range);
  EXPECT_FALSE(right_infinity.is_measured);
  EXPECT_EQ(right_infinity.absolute(), 0);
  const ResultError missed_overflow(f32, largest, beyond_range);
  EXPECT_EQ(missed_overflow.ulps_if_measured(), std::nullopt);
  EXPECT_TRUE(std::isinf(missed_overflow.absolute()));
}

}  // namespace
}  // namespace ulpscope
