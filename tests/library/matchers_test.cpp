#include <gtest/gtest-spi.h>
#include <ulpscope/matchers.h>

#include <array>
#include <cfloat>

namespace {

using namespace ulpscope;
using testing::Not;

float float_of(Bits bits) { return Value::from_bits(Format::f32, bits).to_float(); }

const float infinity = float_of(0x7f800000);
const float not_a_number = float_of(0x7fc00000);
const float minus_zero = float_of(0x80000000);

template <class Got, class Matcher>
std::string explanation(const Got& got, const Matcher& matcher) {
  testing::StringMatchResultListener listener;
  testing::ExplainMatchResult(matcher, got, &listener);
  return listener.str();
}

TEST(WithinUlps, PassesUpToItsToleranceAndNoFurther) {
  EXPECT_THAT(float_of(0x3f800002), WithinUlps(1.0F, 2));
  EXPECT_THAT(float_of(0x3f7ffffe), WithinUlps(1.0F, 2));
  EXPECT_THAT(float_of(0x3f800003), Not(WithinUlps(1.0F, 2.9)));
  EXPECT_THAT(1 + DBL_EPSILON, testing::AllOf(WithinUlps(1.0, 1), Not(WithinUlps(1.0, 0))));
  EXPECT_THAT(1 + LDBL_EPSILON, Not(WithinUlps(1.0, 0)));
}

TEST(WithinUlps, CountsSubnormalsThoughThisProgramFlushesThem) {
  EXPECT_THAT(0.0F, Not(WithinUlps(float_of(3), 2)));
  EXPECT_THAT(float_of(3), WithinUlps(0x3p-149, 0));
}

TEST(WithinUlps, CountsInTheFormatOfTheValueUnderTest) {
  EXPECT_THAT(0.1F, WithinUlps(0.1, 0));
  EXPECT_THAT(0.1, Not(WithinUlps(0.1F, 1000)));
  EXPECT_THAT(Value::from_bits(Format::bf16, 0x3f81), WithinUlps(1.0, 1));
  EXPECT_THAT(Value::from_bits(Format::bf16, 0x3f82), Not(WithinUlps(1.0, 1)));
}

TEST(WithinUlps, LetsNoToleranceBridgeAClass) {
  EXPECT_THAT(minus_zero, WithinUlps(0.0F, 0));
  EXPECT_THAT(float_of(0xffc00001), WithinUlps(not_a_number, 0));
  EXPECT_THAT(infinity, WithinUlps(infinity, 0));
  EXPECT_THAT(infinity, Not(WithinUlps(FLT_MAX, 1e30)));
  EXPECT_THAT(not_a_number, Not(WithinUlps(1.0F, 1e30)));
  EXPECT_THAT(Format::e2m1.largest(), Not(WithinUlps(infinity, 100)));
  EXPECT_THAT(Format::e2m1.largest(), Not(WithinUlps(not_a_number, 100)));
  EXPECT_THAT(Value::from_bits(Format::e4m3, 0x7f), Not(WithinUlps(1000.0F, 100)));
  EXPECT_THAT(Format::f128.largest(), Not(WithinUlps(1.0, 1e20)));
}

TEST(WithinUlps, RefusesAToleranceThatMeansNothing) {
  EXPECT_THROW(WithinUlps(1.0, -1), std::invalid_argument);
  EXPECT_THROW(WithinUlps(1.0, not_a_number), std::invalid_argument);
  EXPECT_THROW(WithinUlpError(Reference("exp", {1.0}), infinity), std::invalid_argument);
}

TEST(WithinUlps, SaysWhatItWantedAndHowFarOffTheValueIs) {
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(float_of(0x3f800003), WithinUlps(1.0F, 1)),
                          "Expected: is within 1 ULP of f32 0x3f800000 (1)");
  EXPECT_EQ(explanation(float_of(0x3f800003), WithinUlps(1.0F, 1)),
            "which is f32 0x3f800003 (1.0000004), 3 ULPs above f32 0x3f800000 (1)");
  EXPECT_EQ(explanation(not_a_number, WithinUlps(-1.0, 1)),
            "which is f32 0x7fc00000 (NaN), no number of ULPs from f32 0xbf800000 (-1)");
}

TEST(WithinUlps, HoldsRangesTogetherAndNamesTheFirstAndTheWorst) {
  const float expected[] = {1, 1, 1, 1};
  const std::vector<float> got{1, float_of(0x3f800002), float_of(0x3f7ffff0), float_of(0x3f800003)};
  EXPECT_THAT(got, WithinUlps(expected, 16));
  EXPECT_THAT(got, testing::Each(WithinUlps(1.0, 16)));
  EXPECT_THAT(expected, Not(WithinUlps(got, 15)));
  EXPECT_EQ(explanation(got, WithinUlps(expected, 1)),
            "where 3 of 4 values fail\n"
            "   first: [1] is f32 0x3f800002 (1.0000002), 2 ULPs above f32 0x3f800000 (1)\n"
            "   worst: [2] is f32 0x3f7ffff0 (0.99999905), 16 ULPs below f32 0x3f800000 (1)");
  EXPECT_THAT(got, Not(WithinUlps(std::array{1.0F}, 100)));
  EXPECT_EQ(explanation(got, WithinUlps(std::array{1.0F}, 100)), "which has 4 values");
}

TEST(WithinUlps, TakesRangesOfBitPatterns) {
  const auto got = values_from_bits(Format::f16, std::array<std::uint16_t, 2>{0x3c01, 0xc000});
  EXPECT_THAT(got, WithinUlps(std::array{1.0, -2.0}, 1));
  EXPECT_THAT(got, Not(WithinUlps(std::array{1.0, -2.0}, 0)));
}

TEST(WithinUlpError, MeasuresFromTheExactValue) {
  const Reference third("div", {1.0F, 3.0F});
  EXPECT_THAT(float_of(0x3eaaaaaa), WithinUlpError(third, 0.67));
  EXPECT_THAT(float_of(0x3eaaaaaa), Not(WithinUlpError(third, 0.66)));
  EXPECT_THAT(not_a_number, Not(WithinUlpError(third, 1e300)));
  EXPECT_THAT(1.0 / 3, Not(WithinUlpError(third, 1e300)));
  EXPECT_EQ(explanation(std::array{float_of(0x3eaaaaaa)}, WithinUlpError(std::vector{third}, 0.5)),
            "where 1 of 1 value fails\n   first: [0] is f32 0x3eaaaaaa (0.3333333), 0.6666666667 "
            "ULPs from div(1, 3), whose rounded value is f32 0x3eaaaaab (0.33333334)");
}

TEST(IsCorrectlyRounded, MindsTheModeAndTheSignOfZeroButNoPayload) {
  EXPECT_THAT(float_of(0x3eaaaaaa),
              IsCorrectlyRounded(Reference("div", {1.0F, 3.0F}, Rounding::down)));
  EXPECT_THAT(float_of(0x3eaaaaaa), Not(IsCorrectlyRounded(Reference("div", {1.0F, 3.0F}))));
  EXPECT_THAT(0.0F, Not(IsCorrectlyRounded(Reference("sqrt", {minus_zero}))));
  EXPECT_THAT(float_of(0xffc00001), IsCorrectlyRounded(Reference("sqrt", {-1.0F})));
  EXPECT_THAT(not_a_number, Not(IsCorrectlyRounded(Reference("sqrt", {1.0F}))));
}

TEST(HasSameBits, TellsZerosPayloadsAndFormatsApart) {
  EXPECT_THAT(not_a_number, HasSameBits(not_a_number));
  EXPECT_THAT(float_of(0x7fc00001), Not(HasSameBits(not_a_number)));
  EXPECT_THAT(0.0, Not(HasSameBits(0.0F)));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(minus_zero, HasSameBits(0.0F)),
                          "f32 0x80000000 (-0), of the other sign than f32 0x00000000 (0)");
}

}  // namespace
