#include "reference/exact_sum.h"

#include <gtest/gtest.h>

#include "reference/mpfr_bridge.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

TEST(ExactSum, HasMpfrsLeadingBitsOverTheWholeRange) {
  for (std::uint64_t trial = 0; trial < 3000; ++trial) {
    Sampler draw(f64, Random(11, trial));
    ExactSum sum;
    BigFloat total(4400);
    mpfr_set_zero(total, 1);
    const auto add = [&](const Real& a, const Real& b) {
      sum.add_product(a, b);
      mpfr_fma(total, SmallFloat(a, 53), SmallFloat(b, 53), total, MPFR_RNDN);
    };
    const int top = draw.between(-1074, 1023);
    const int depth = draw.between(0, 1 << draw.between(0, 11));
    for (int count = draw.between(1, 8); count > 0; --count) {
      const Real a = draw.fit(draw.with_exponent(top - draw.between(0, depth)));
      const Real b = draw.fit(draw.with_exponent(top - draw.between(0, depth)));
      add(a, b);
      if (draw.coin()) {
        add(-a, b);
      }
    }
    BigFloat leading(128);
    const int ternary = mpfr_set(leading, static_cast<mpfr_srcptr>(total), MPFR_RNDZ);
    const Real expected = to_real(leading, ternary);
    ASSERT_EQ(compare(sum.value(), expected), 0) << trial;
    ASSERT_EQ(sum.value().sticky, expected.sticky) << trial;
  }
}

TEST(ExactSum, FollowsIeee754ForInfinities) {
  ExactSum sum;
  sum.add(Real::infinity(true));
  EXPECT_TRUE(sum.value().is_infinite() && sum.value().negative);
  sum.add(Real::infinity());
  EXPECT_TRUE(sum.value().is_nan());
  ExactSum invalid;
  invalid.add_product(Real::zero(), Real::infinity());
  EXPECT_TRUE(invalid.value().is_nan());
}

}  // namespace
}  // namespace ulpscope::test
