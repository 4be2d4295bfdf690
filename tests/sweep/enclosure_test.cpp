#include <cmath>

#include "device/kernels/quotient_filter.h"
#include "reference/measures.h"
#include "src/commands/sweep/filter_check.h"
#include "tests/sweep/fast_paths.h"
#include "tests/sweep/sweep_harness.h"
#include "vectors/generator.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

/// Holds the filter's verdicts on right and wrong results against MPFR's. Returns the share
/// decided.
double share_judged_as_by_mpfr(const Subject& subject, const sweep::TrueExpression* expression,
                               const Cases& cases) {
  const auto formula = sweep::EnclosedFormula::of(subject, expression);
  const Format& format = subject.result_format();
  const filter::SweepRequest request{};
  std::size_t decided = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto operands = cases.operands(index);
    const Expected expected = sweep::expected_of(subject, expression, operands);
    filter::Operands words{};
    std::ranges::transform(operands, words.bits,
                           [](Bits bits) { return static_cast<filter::Word>(bits); });
    const auto where = [&] {
      return fmt::format("{} {} {} at {:x} {:x}", subject.operation->name, subject.format->name,
                         name_of(subject.rounding), words.bits[0], words.bits[1]);
    };
    for (const Bits change : {0, 1, 6}) {
      const Bits got =
          (expected.rounded.bits ^ change << format.padding_bits) & low_bits(format.width);
      filter::Verdict verdict;
      if (!judge_enclosed(request, *formula, words, static_cast<filter::Wide>(got), verdict)) {
        continue;
      }
      decided += change == 0 ? 1 : 0;
      const bool is_right = !expected.rounded.representable ||
                            same_but_for_payload(format, got, expected.rounded.bits);
      EXPECT_EQ(verdict.finding == filter::no_finding && verdict.distance == 0, is_right)
          << where();
      const ResultError error(format, got, expected.exact, subject.rounding);
      if (expected.rounded.representable && error.is_measured && verdict.is_measured()) {
        EXPECT_EQ(verdict.distance, ulp_distance(format, got, expected.rounded.bits)) << where();
        EXPECT_GE(verdict.ulp_error + 0x1p-37, error.ulps) << where();
        // Just above a power of two, the enclosure may reach below it, where a ULP is half as
        // large.
        EXPECT_LE(verdict.ulp_error, 2 * error.ulps + 0x1p-9) << where();
      }
    }
  }
  return static_cast<double>(decided) / static_cast<double>(cases.size());
}

Cases hard_cases(const Operation& operation, const Format& format, std::uint64_t most) {
  const Generator generator(operation, format, 1, 7);
  Cases cases(format, operation.arity, std::min(most, generator.size()));
  for (std::size_t index = 0; index < cases.size(); ++index) {
    cases.set(index, generator.cases(index * generator.size() / cases.size(), 1).operands(0));
  }
  return cases;
}

TEST(SweepEnclosures, JudgeEveryOperationAsMpfrDoesInEachFormatAndRounding) {
  std::vector<std::string> without;
  for (const Operation& operation : all_operations()) {
    for (const Format* format : {&f32, &f16, &bf16, &e4m3, &i32}) {
      if (!operation.accepts(*format) || operation.arity > 3 ||
          (operation.arity == 3 && *format != e4m3 && *format != f16)) {
        continue;
      }
      if (sweep::EnclosedFormula::of({&operation, format}, nullptr) == nullptr) {
        without.insert(without.end(), *format == f32 ? 1 : 0, operation.name);
        continue;
      }
      const auto cases = hard_cases(operation, *format, 400 / operation.relative_cost);
      for (const Rounding rounding : required_roundings) {
        EXPECT_GT(share_judged_as_by_mpfr({&operation, format, rounding}, nullptr, cases), 0.3)
            << operation.name << " " << format->name << " " << name_of(rounding);
      }
    }
  }
  // The manual lists these.
  EXPECT_THAT(without,
              testing::UnorderedElementsAre("to_f80", "to_f128", "to_e2m3", "to_e3m2", "to_e2m1",
                                            "j0", "j1", "y0", "y1", "nextafter", "ldexp"));
}

TEST(SweepEnclosures, JudgeExpressionsAsMpfrDoes) {
  for (const char* text : {"1/(1 + exp(-x))",
                           "x/(1 + exp(-x))",
                           "0.5*x*(1 + erf(x/sqrt(2)))",
                           "log(1 + exp(x))",
                           "0.5*x*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))",
                           "x*tanh(log1p(exp(x)))",
                           "exp(-x*x/2)",
                           "sqrt(x*x + 1)",
                           "(1 - cos(x))/x^2",
                           "max(x, 0) + min(0.1*x, 0)",
                           "abs(x)^0.3",
                           "sin(pi*x)/(pi*x)",
                           "log((1 + x)/(1 - x))/2",
                           "(x > 0.1)*x",
                           "floor(x/3)",
                           "hypot(x, 0.1)",
                           "atan(0.1*x)",
                           "a*b/(a + b)",
                           "exp(a - b)",
                           "atan2(a, b + 0.1)"}) {
    const sweep::TrueExpression expression(text);
    const Operation& like = *find_operation(expression.operation().arity == 1 ? "exp" : "hypot");
    EXPECT_GT(share_judged_as_by_mpfr({&expression.operation(), &f32}, &expression,
                                      hard_cases(like, f32, 500)),
              0.7)
        << text;
  }
}

TEST(SweepEnclosures, AResidualJudgesQuotientsAsTheirExactValuesDo) {
  int taken = 0;
  for (std::uint64_t trial = 0; trial < 3000; ++trial) {
    Random random(5, trial);
    const auto a = static_cast<filter::Word>(random.next());
    const auto b =
        static_cast<filter::Word>(trial % 4 == 0 ? a + random.between(-200, 200) : random.next());
    const int most = random.between(0, 3);
    const auto divide = [&](filter::Word x, filter::Word y) {
      return filter::bits_of(filter::float_of(x) / filter::float_of(y)) +
             static_cast<filter::Word>(Random(x, y).between(-most, most));
    };
    filter::QuotientTotals totals;
    if (!totals.add_run(divide, a, 50, b)) {
      continue;
    }
    ++taken;
    std::array<filter::Word, 3> at_least{};
    filter::Wide bit_sum = 0;
    double worst = 0;
    for (filter::Word x = a; x < a + 50; ++x) {
      const auto expected = evaluate({find_operation("div"), &f32}, std::array<Bits, 2>{x, b});
      for (Bits distance = 0; distance <= ulp_distance(f32, divide(x, b), expected.rounded.bits);
           ++distance) {
        ++at_least.at(static_cast<std::size_t>(distance));
      }
      bit_sum += divide(x, b);
      worst = std::max(worst, ulp_error(f32, divide(x, b), expected.exact));
    }
    ASSERT_THAT(totals.at_least, testing::ElementsAreArray(at_least)) << std::hex << a << " " << b;
    ASSERT_EQ(totals.bit_sum, bit_sum);
    ASSERT_NEAR(totals.ulp_error, worst * (1 + 0x1p-22), worst * 0x1p-22 + 0x1p-38);
  }
  EXPECT_GT(taken, 1400);
}

TEST(SweepEnclosures, AuditRefusesAFormulaThatIsSlightlyOff) {
  const sweep::TrueExpression other("sqrt(x)*(1 + 2^-27)");
  const Subject subject{find_operation("sqrt"), &f32};
  sweep::SweptFunction swept(subject, recipe_for("host", {}), nullptr, kernel_for(subject));
  const sweep::InputSpace space(subject, {sweep::parse_range("1:1.01")});
  const auto audit_with = [&](const sweep::TrueExpression* expression) {
    return sweep::check_filter(
        {swept, space, {nullptr, sweep::EnclosedFormula::of(subject, expression)}, 1, 1}, {});
  };
  EXPECT_GT(audit_with(nullptr), 2000);
  EXPECT_THROW(audit_with(&other), sweep::FilterFailure);
}

TEST(SweepEnclosures, PairsOfHalvesGiveMpfrsFigures) { expect_halves_to_agree_with_mpfr("gcc"); }

TEST(SweepEnclosures, DirectedRoundingsGiveMpfrsFigures) {
  expect_roundings_to_agree_with_mpfr("host:strict");
  for (const float place : {0x1p-60F, -1e30F, 1.0F}) {
    expect_filter_to_agree_with_mpfr("sweep exp sin tanh log -t host:strict --rounding up " +
                                     range_around(place, 2000));
  }
}

TEST(SweepEnclosures, ConversionsGiveMpfrsFigures) {
  SKIP_IF(missing_nvrtc());
  expect_conversions_to_agree_with_mpfr("sm_90");
}

TEST(SweepEnclosures, ExpressionsGiveMpfrsFigures) {
  expect_expressions_to_agree_with_mpfr("host");
}

TEST(SweepEnclosures, LargeBlocksOfPairsGiveMpfrsFigures) {
  expect_large_blocks_to_agree_with_mpfr("host:approx-div+ftz");
}

TEST(SweepEnclosures, EachFastPathFindsOneWrongResult) {
  expect_planted_results_to_be_found("gcc:strict");
}

}  // namespace
}  // namespace ulpscope::test
