#include "reference/measures.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

double error_of(const Format& format, const char* got, const char* exact) {
  return ulp_error(format, encode(format, *parse_number(got)), *parse_number(exact));
}

TEST(UlpError, TakesItsUnitFromTheExactValuesBinade) {
  EXPECT_EQ(error_of(f32, "1", "0x1.fffffep-1"), 1);
  EXPECT_EQ(error_of(f32, "0x1.fffffep-1", "1"), 0.5);
}

TEST(UlpError, HasNoUnitBelowTheSmallestSubnormal) {
  EXPECT_EQ(error_of(f32, "0", "0x1p-127"), 4194304);
  EXPECT_EQ(error_of(f32, "0", "0x1p-151"), 0.25);
  EXPECT_EQ(error_of(f32, "0x1p-148", "0"), 2);
}

TEST(UlpError, AddsMagnitudesOfOppositeSign) { EXPECT_EQ(error_of(f16, "-1.5", "1.5"), 3072); }

TEST(UlpError, IsInfiniteBeyondBinary64sRange) {
  EXPECT_TRUE(std::isinf(error_of(f64, "1e300", "1e-300")));
}

TEST(UlpError, OfACorrectResultIsWhatRoundingReports) {
  for (const Rounding rounding : required_roundings) {
    const Subject of = subject("div", f32, rounding);
    for (const auto& [exact, rounded] : evaluate(of, first_level_cases(of))) {
      if (exact.is_finite() && (rounded.flags & flag::overflow) == 0) {
        ASSERT_NEAR(rounded.ulp_error, ulp_error(f32, rounded.bits, exact, rounding), 1e-9);
        ASSERT_LE(rounded.ulp_error, rounding == Rounding::nearest ? 0.5 : 1);
      }
    }
  }
}

TEST(UlpDistance, CountsStepsAcrossZeroAndBinades) {
  EXPECT_EQ(ulp_distance(f32, 0, 0x80000000), 0);
  EXPECT_EQ(ulp_distance(e4m3, 0x01, 0x81), 2);
  EXPECT_EQ(ulp_distance(f32, 0x3f7fffff, 0x3f800001), 2);
  EXPECT_EQ(ulp_distance(i8, 0xff, 0x01), 2);
}

TEST(UlpDistance, SkipsPaddingAndTheExplicitLeadingBit) {
  EXPECT_EQ(ulp_distance(tf32, 0x3f800000, 0x3f802000), 1);
  EXPECT_EQ(ulp_distance(f80, bits_of(f80, "1"), bits_of(f80, "0x1.fffffffffffffffep-1")), 1);
}

TEST(SameValue, JoinsTheZerosAndTheNansButNotInfinity) {
  EXPECT_TRUE(same_value(f32, 0, 0x80000000));
  EXPECT_FALSE(same_but_for_payload(f32, 0, 0x80000000));
  EXPECT_TRUE(same_but_for_payload(f32, 0x7fc00000, 0xff800001));
  EXPECT_FALSE(same_value(f32, 0x7f800000, 0x7f800001));
}

}  // namespace
}  // namespace ulpscope::test
