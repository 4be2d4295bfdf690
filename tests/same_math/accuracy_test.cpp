// <ulpscope/same_math.h> against MPFR. The sweeps of all binary32 inputs are too long for here.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>

#include "reference/evaluate.h"
#include "reference/measures.h"
#include "reference/precise.h"
#include "tests/same_math/functions.h"
#include "vectors/generator.h"

namespace ulpscope::test {
namespace {

template <class Float>
using Operands = std::array<Float, 2>;

Bits encoding_of(double x) { return std::bit_cast<std::uint64_t>(x); }
Bits encoding_of(float x) { return std::bit_cast<std::uint32_t>(x); }

template <class Float>
Expected expected_of(const std::string& name, Operands<Float> x) {
  const Operation* operation = find_operation(name);
  const std::array bits{encoding_of(x[0]), encoding_of(x[1])};
  return evaluate({operation, sizeof(Float) == 4 ? &f32 : &f64},
                  std::span(bits).first(operation->arity));
}

/// Our generator's special and drawn cases, and as many of the kind that the digests use. The
/// functions take every NaN to be quiet.
template <class Float, class Unsigned>
std::vector<Operands<Float>> operands_for(const std::string& name, Float (*input)(std::uint64_t)) {
  const Operation& operation = *find_operation(name);
  const Generator generator(operation, sizeof(Float) == 4 ? f32 : f64, 1, 1);
  const Cases cases = generator.cases(0, generator.size());
  const auto quiet = [](Float x) { return std::isnan(x) ? static_cast<Float>(NAN) : x; };
  std::vector<Operands<Float>> all;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto bits = cases.operands(index);
    all.push_back({quiet(std::bit_cast<Float>(static_cast<Unsigned>(bits.front()))),
                   quiet(std::bit_cast<Float>(static_cast<Unsigned>(bits.back())))});
    all.push_back({quiet(input(index)), quiet(input(~index))});
  }
  return all;
}

template <class Float>
std::string shown(Operands<Float> x) {
  return fmt::format("at {:a}, {:a}", x[0], x[1]);
}

class SameMathFunction : public testing::TestWithParam<SameFunction> {
 protected:
  const SameFunction& function_ = GetParam();
  const std::string name_ = function_.name;

  auto floats() const { return operands_for<float, std::uint32_t>(name_, same_float_input); }
  auto doubles() const { return operands_for<double, std::uint64_t>(name_, same_input); }

  testing::AssertionResult is_correctly_rounded(Operands<float> x) const {
    const Expected expected = expected_of(name_, x);
    const float got = function_.binary32(x[0], x[1]);
    if (encoding_of(got) == (expected.exact.is_nan() ? 0x7fc00000 : expected.rounded.bits)) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << fmt::format("got {:a} {}", got, shown(x));
  }
};

TEST_P(SameMathFunction, Binary32IsCorrectlyRounded) {
  for (const auto x : floats()) {
    ASSERT_TRUE(is_correctly_rounded(x));
  }
  for (const float x : inputs_near_ties(function_, 1.3F)) {
    ASSERT_TRUE(is_correctly_rounded({x, 1.3F}));
  }
}

TEST_P(SameMathFunction, Binary64IsWithinOneUlpAndExactWhereTheResultIs) {
  for (const auto x : doubles()) {
    const Expected expected = expected_of(name_, x);
    const Bits got = encoding_of(function_.binary64(x[0], x[1]));
    if (expected.exact.is_nan()) {
      ASSERT_TRUE(got == 0x7ff8000000000000) << shown(x);
      continue;
    }
    const double error = ulp_error(f64, got, expected.exact);
    const bool is_exact = ulp_error(f64, expected.rounded.bits, expected.exact) == 0;
    ASSERT_TRUE(is_exact ? got == expected.rounded.bits : error < 1)
        << error << " ULP " << shown(x);
    ASSERT_EQ(got >> 63 != 0, expected.exact.negative) << shown(x);
  }
}

TEST_P(SameMathFunction, EstimateAndPreciseValueKeepTheirBounds) {
  constexpr double undecided = 1 + 0x1p-24;
  const double precise_limit = name_ == "pow" ? 0x1p-91 : 0x1p-64;
  int compared = 0;
  for (const auto x : floats()) {
    if (!function_.covers(x[0], x[1]) || (name_.starts_with("erf") && std::abs(x[0]) > 4) ||
        std::abs(x[0]) > 100) {
      continue;
    }
    const double estimate = function_.estimate(x[0], x[1]);
    const Real exact = expected_of(name_, x).exact;
    if (estimate == undecided || exact.is_zero() || (name_ == "tanh" && std::abs(x[0]) > 20)) {
      continue;
    }
    ASSERT_LT(relative_error(decode(f64, encoding_of(estimate)), exact),
              std::ldexp(1, -function_.estimate_bits))
        << shown(x);
    if (++compared % 8 != 0) {
      continue;
    }
    const auto [high, low] = function_.precise(x[0], x[1]);
    BigFloat first(24), second(24), ratio(200), sum(200);
    mpfr_set_flt(first, x[0], MPFR_RNDN);
    mpfr_set_flt(second, x[1], MPFR_RNDN);
    precise_library_formula(name_)(ratio, std::array<mpfr_srcptr, 2>{first, second});
    mpfr_set_d(sum, high, MPFR_RNDN);
    mpfr_add_d(sum, sum, low, MPFR_RNDN);
    mpfr_div(ratio, sum, ratio, MPFR_RNDN);
    mpfr_abs(ratio, ratio, MPFR_RNDN);
    mpfr_sub_ui(ratio, ratio, 1, MPFR_RNDN);
    ASSERT_LT(std::abs(mpfr_get_d(ratio, MPFR_RNDN)), precise_limit) << shown(x);
  }
  EXPECT_GT(compared, 500);
}

// Fortran programs are often built to stop at these three.
TEST_P(SameMathFunction, FiniteResultsRaiseNoInvalidOverflowOrDivisionByZero) {
  const auto expect_none = [](const auto& all, auto function) {
    for (const auto x : all) {
      std::feclearexcept(FE_ALL_EXCEPT);
      const auto result = function(x[0], x[1]);
      const int raised = std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
      ASSERT_TRUE(raised == 0 || !std::isfinite(result)) << shown(x);
    }
  };
  expect_none(floats(), function_.binary32);
  expect_none(doubles(), function_.binary64);
}

INSTANTIATE_TEST_SUITE_P(, SameMathFunction, testing::ValuesIn(same_functions()),
                         testing::PrintToStringParamName());

SameFunction same_function(const std::string& name) {
  const auto all = same_functions();
  return *std::ranges::find(all, name, &SameFunction::name);
}

TEST(SameMath, ResultsAtOrNextToATieAreRoundedCorrectly) {
  const std::vector<std::pair<const char*, Operands<float>>> cases{
      {"log", {0x1.2f1fd6p+3F, 0}},  // Rounding the binary64 result gives the wrong neighbour.
      {"exp2", {-150, 0}},          {"pow", {4097, 2}},        {"pow", {-259, 3}},
      {"pow", {259 * 259, 1.5F}},   {"pow", {0x3p-75F, 2}},    {"hypot", {14997999, 8008000}},
      {"atan2", {0x3p-149F, 2}},    {"atan2", {-0x1p-149F, 2}}};
  for (const auto& [name, x] : cases) {
    EXPECT_TRUE(encoding_of(same_function(name).binary32(x[0], x[1])) ==
                expected_of(name, x).rounded.bits)
        << name << " " << shown(x);
  }
}

TEST(SameMath, SquaresAndReciprocalsAreThoseOfPlainArithmetic) {
  const auto power = same_function("pow").binary64;
  for (std::uint64_t index = 0; index < 20000; ++index) {
    const double x = same_input(index);
    ASSERT_TRUE(!std::isnormal(x * x) || power(x, 2) == x * x) << x;
    ASSERT_TRUE(!std::isnormal(1 / x) || power(x, -1) == 1 / x) << x;
  }
}

TEST(SameMath, LgammaGivesTheSignThatTheCLibraryDoes) {
  for (std::uint64_t index = 0; index < 20000; ++index) {
    int ours = 0;
    int theirs = 0;
    same_lgamma_r(same_input(index), &ours);
    lgamma_r(same_input(index), &theirs);
    ASSERT_EQ(ours, theirs) << same_input(index);
  }
}

}  // namespace
}  // namespace ulpscope::test
