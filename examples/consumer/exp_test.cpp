#include <ulpscope/matchers.h>

#include <cmath>
#include <cstdint>
#include <vector>

namespace {

using ulpscope::Format;
using ulpscope::Reference;
using ulpscope::Value;

/// The function under test: Taylor's series, meant for [0, 1/2].
float short_exp(float x) {
  float sum = 1;
  for (int term = 8; term > 0; --term) {
    sum = 1 + sum * x / static_cast<float>(term);
  }
  return sum;
}

TEST(ShortExp, IsNearTheLibrarysInBinary64) {
  EXPECT_THAT(short_exp(0.25F), ulpscope::WithinUlps(std::exp(0.25), 1));
}

TEST(ShortExp, IsWithinTwoUlpsOfTheExactValueOnItsInterval) {
  std::vector<float> results;
  std::vector<Reference> exact;
  for (int step = 0; step <= 1000; ++step) {
    const float x = static_cast<float>(step) / 2000;
    results.push_back(short_exp(x));
    exact.push_back(Reference("exp", {x}));
  }
  EXPECT_THAT(results, ulpscope::WithinUlpError(exact, 2));
}

TEST(ShortExp, IsFarOffOutsideIt) {
  EXPECT_GT(ulpscope::ulp_error(short_exp(2), Reference("exp", {2.0F})), 1000);
}

TEST(ShortExp, IsGoodEnoughForEveryBfloat16UpToAHalf) {
  for (std::uint16_t bits = 0; bits <= 0x3f00; ++bits) {
    const Value x = Value::from_bits(Format::bf16, bits);
    const Value result = Value(short_exp(x.to_float())).to(Format::bf16);
    ASSERT_THAT(result, ulpscope::IsCorrectlyRounded(Reference("exp", {x})));
  }
}

}  // namespace
