#include "src/judge/judge.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "src/judge/agreement.h"
#include "tests/subjects.h"

// The faults here are planted with the CPU's own arithmetic, not with the judge's replays.
namespace ulpscope::test {
namespace {

using Names = std::set<std::string_view>;
using Operands = const std::vector<Bits>&;
using Fault = std::function<Bits(Operands, Bits correct)>;

float number(Bits bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
Bits bits(float value) { return std::bit_cast<std::uint32_t>(value); }
float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x; }

KernelOutput output_with(const Batch& batch, const Fault& fault) {
  KernelOutput output{BitArray(batch.subject.result_format(), batch.cases.size()), {}};
  for (std::size_t index = 0; index < batch.cases.size(); ++index) {
    const auto& [exact, rounded] = batch.expected[index];
    output.results.set(index, fault(batch.cases.operands(index), rounded.bits));
  }
  return output;
}

struct Verdict {
  Tally tally;
  Names causes;
  Names undocumented;
};

Verdict verdict_on(const Batch& batch, const KernelOutput& output,
                   const std::vector<std::string>& flags = {}) {
  const Documentation documentation({.toolchain = Toolchain::gcc, .flags = flags});
  Verdict verdict{judge(batch, output, {&documentation, {}, true}), {}, {}};
  for (const auto& facts : all_causes()) {
    const auto& tally = verdict.tally.by_cause[static_cast<std::size_t>(facts.cause)];
    if (tally.count > 0) {
      verdict.causes.insert(facts.name);
    }
    if (tally.undocumented > 0) {
      verdict.undocumented.insert(facts.name);
    }
  }
  return verdict;
}

Verdict planted(const Subject& of, const Fault& fault, const std::vector<std::string>& flags = {}) {
  const Batch batch(of, 0, first_level_cases(of));
  return verdict_on(batch, output_with(batch, fault), flags);
}

/// Leaves NaN results alone, whose payloads would add causes of their own.
Fault computing(const std::function<float(float, float, float)>& formula) {
  return [=](Operands x, Bits correct) {
    const float result = formula(number(x[0]), number(x[1 % x.size()]), number(x.back()));
    return std::isnan(result) && std::isnan(number(correct)) ? correct : bits(result);
  };
}

Fault replacing(Bits right, Bits wrong) {
  return [=](Operands /*x*/, Bits correct) { return correct == right ? wrong : correct; };
}

TEST(Judge, FindsNothingInCorrectResults) {
  const auto verdict =
      planted(subject("div", f32), computing([](float a, float b, float) { return a / b; }));
  EXPECT_EQ(verdict.causes, Names{});
  EXPECT_EQ(verdict.tally.misrounded, 0);
  EXPECT_EQ(verdict.tally.max_ulp_error, 0.5);
}

TEST(Judge, CallsOneWrongBitUnexplainedWhateverTheFlagsWouldExcuse) {
  const Subject of = subject("add", f32);
  const Fault fault = [](Operands x, Bits correct) {
    return x[0] == bits(1) && x[1] == bits(3) ? correct + 1 : correct;
  };
  for (const char* flag : {"-O2", "-ffast-math", "-mfpmath=387"}) {
    const auto [tally, causes, undocumented] = planted(of, fault, {flag});
    EXPECT_EQ(undocumented, Names{"unexplained"}) << flag;
    EXPECT_EQ(tally.misrounded, 1);
    EXPECT_EQ(tally.max_ulp_error, 1);
    EXPECT_EQ(tally.max_ulp_distance, 1);
    EXPECT_EQ(tally.worst.example().value().operands, (std::vector{bits(1), bits(3)}));
  }
}

TEST(Judge, NamesEachPlantedRewrite) {
  struct Plant {
    const char* operation;
    const char* cause;
    float (*formula)(float, float, float);
  };
  for (const auto& [operation, cause, formula] : std::vector<Plant>{
           {"mul", "flushed-result", [](float a, float b, float) { return flushed(a * b); }},
           {"sqrt", "flushed-input", [](float a, float, float) { return std::sqrt(flushed(a)); }},
           {"mul_add", "contraction", [](float a, float b, float c) { return std::fma(a, b, c); }},
           {"fma", "excess-precision",
            [](float a, float b, float c) { return static_cast<float>(double{a} * b + c); }},
           {"add_sub", "reassociation", [](float, float b, float) { return b; }},
           {"div_const", "reciprocal", [](float a, float, float) { return a * (1.0F / 3); }},
           {"add_zero", "signed-zero", [](float a, float, float) { return a; }}}) {
    auto causes = planted(subject(operation, f32), computing(formula)).causes;
    causes.erase("payload-lost");  // Dropping the first operand of (a + b) - a drops its NaN too.
    EXPECT_EQ(causes, Names{cause}) << operation;
  }
}

TEST(Judge, NamesEachPlantedSpecialResult) {
  const auto causes = [](const char* operation, const Fault& fault) {
    return planted(subject(operation, f32), fault).causes;
  };
  const Fault canonical_nan = [](Operands /*x*/, Bits correct) {
    return std::isnan(number(correct)) ? 0x7fffffff : correct;
  };
  EXPECT_EQ(causes("self_compare", replacing(1, 0)), Names{"finite-math"});
  EXPECT_EQ(causes("mul", replacing(bits(-0.0F), 0)), Names{"signed-zero"});
  EXPECT_EQ(causes("add", replacing(bits(INFINITY), bits(NAN))), Names{"class-change"});
  EXPECT_EQ(causes("add", canonical_nan), Names{"payload-lost"});
  EXPECT_EQ(causes("neg", canonical_nan), Names{"sign-operation-alters-nan"});
  EXPECT_EQ(causes("floor", replacing(bits(2), bits(3))), Names{"exact-function-wrong"});
  EXPECT_EQ(causes("to_i32", replacing(0x7fffffff, 0x80000000)),
            (Names{"nan-to-zero", "clamped", "not-clamped"}));
}

TEST(Judge, KeepsZeroSignsAndClassChangesOutOfTheUlpMeasures) {
  const auto zeros = planted(subject("mul", f32), replacing(bits(-0.0F), 0)).tally;
  const auto infinities = planted(subject("mul", f32), replacing(bits(INFINITY), bits(1))).tally;
  EXPECT_EQ(zeros.misrounded, 0);
  EXPECT_GT(infinities.misrounded, 0);
  EXPECT_EQ(infinities.max_ulp_distance, 0);
  EXPECT_EQ(infinities.max_ulp_error, 0.5);
}

TEST(Judge, DoesNotCallStrayPaddingBitsASignedZero) {
  EXPECT_EQ(planted(subject("to_tf32", f32), replacing(bits(1), bits(1) + 1)).causes,
            Names{"unexplained"});
}

TEST(Judge, SeesThatARoundingModeWasIgnored) {
  const auto verdict =
      planted(subject("mul", f32, Rounding::up),
              computing([](float a, float b, float) { return a * b; }), {"-frounding-math"});
  EXPECT_EQ(verdict.undocumented, Names{"missing-rounding-mode"});
}

TEST(Judge, SeesAMissingFlag) {
  const Subject of = subject("div", f32);
  const Batch batch(of, 0, first_level_cases(of));
  auto output = output_with(batch, replacing(0, 0));
  for (const auto& expected : batch.expected) {
    output.flags.push_back(expected.rounded.flags & ~flag::divide_by_zero);
  }
  EXPECT_EQ(verdict_on(batch, output, {"-fsignaling-nans"}).undocumented, Names{"wrong-flags"});
}

TEST(Judge, LeavesTheInvalidFlagOpenOnlyForFmaOfZeroInfinityAndAQuietNan) {
  const auto raising = [](Flags raised, const char* a, const char* b, const char* c) {
    Cases cases(f32, 3, 1);
    cases.set(0, std::array{bits_of(f32, a), bits_of(f32, b), bits_of(f32, c)});
    const Batch batch(subject("fma", f32), 0, cases);
    auto output = output_with(batch, replacing(0, 0));
    output.flags.push_back(raised);
    return verdict_on(batch, output).causes;
  };
  for (const Flags raised : {Flags{}, flag::invalid}) {
    EXPECT_EQ(raising(raised, "0", "inf", "nan"), Names{});
    EXPECT_EQ(raising(raised, "-inf", "-0", "nan"), Names{});
  }
  const Names wrong{"wrong-flags"};
  EXPECT_EQ(raising(flag::invalid, "1", "2", "nan"), wrong);
  EXPECT_EQ(raising(flag::invalid, "0", "2", "nan"), wrong);
  EXPECT_EQ(raising(flag::invalid | flag::inexact, "0", "inf", "nan"), wrong);
  EXPECT_EQ(raising({}, "0", "inf", "snan"), wrong);
  EXPECT_EQ(raising({}, "0", "inf", "1"), wrong);
}

TEST(Judge, ExcusesFlushingOnlyWhereTheFlagsAskForIt) {
  const auto fault = computing([](float a, float b, float) { return flushed(a * b); });
  EXPECT_EQ(planted(subject("mul", f32), fault).undocumented, Names{"flushed-result"});
  EXPECT_EQ(planted(subject("mul", f32), fault, {"-ffast-math"}).undocumented, Names{});
}

TEST(Judge, HoldsALibraryFunctionToItsBound) {
  const auto near = planted(subject("exp", f32), replacing(bits(1), bits(1) + 1));
  EXPECT_EQ(near.causes, Names{"math-library"});
  EXPECT_EQ(near.undocumented, Names{});
  EXPECT_EQ(planted(subject("exp", f32), replacing(bits(1), bits(1) + 100)).undocumented,
            Names{"math-library"});
}

TEST(Judge, DoesNotExcuseANanJustBecauseNoBoundIsStated) {
  for (const Subject& of : {subject("j0", f32), subject("exp", f32, Rounding::up)}) {
    EXPECT_EQ(planted(of, replacing(bits(1), bits(NAN))).undocumented, Names{"class-change"});
  }
}

TEST(Agreement, SaysWhichSideIsNearerToRealArithmetic) {
  const Subject of = subject("mul_add", f32);
  const Batch batch(of, 0, first_level_cases(of));
  const auto fused = computing([](float a, float b, float c) { return std::fma(a, b, c); });
  const auto tally =
      compare_targets(batch, output_with(batch, replacing(0, 0)), output_with(batch, fused));
  EXPECT_EQ(tally.first_nearer, 0);
  EXPECT_GT(tally.second_nearer, 500);
  EXPECT_EQ(tally.identical + tally.equal_in_value + tally.second_nearer, tally.cases);
}

}  // namespace
}  // namespace ulpscope::test
