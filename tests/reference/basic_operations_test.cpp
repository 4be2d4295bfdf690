#include <gtest/gtest.h>

#include <algorithm>

#include "tests/reference/rational_oracle.h"
#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

/// Every combination of operands where there are at most 2^18. Otherwise an even sample of the
/// generator's cases, thinner for the formats whose fractions run to 30,000 bits.
Cases cases_for(const Subject& of) {
  const Format& format = *of.format;
  const int width = format.width - format.padding_bits;
  const std::size_t arity = of.operation->arity;
  if (static_cast<std::size_t>(width) * arity <= 18) {
    Cases all(format, arity, std::size_t{1} << (static_cast<std::size_t>(width) * arity));
    std::vector<Bits> operands(arity);
    for (std::size_t index = 0; index < all.size(); ++index) {
      Bits rest = index;
      for (Bits& operand : operands) {
        operand = (rest & low_bits(width)) << format.padding_bits;
        rest >>= width;
      }
      all.set(index, operands);
    }
    return all;
  }
  const Cases generated = first_level_cases(of);
  const std::size_t stride = format.exponent_bits > f64.exponent_bits ? 13 : 1;
  Cases sample(format, arity, generated.size() / stride);
  for (std::size_t index = 0; index < sample.size(); ++index) {
    sample.set(index, generated.operands(index * stride));
  }
  return sample;
}

bool agrees(const Format& format, const Rounded& ours, const OracleAnswer& oracle) {
  return ours.flags == oracle.flags &&
         (oracle.is_nan ? decode(format, ours.bits).is_nan() : ours.bits == oracle.bits);
}

/// Empty if the reference and the oracle agree on every case, in all four directions.
std::string first_disagreement(const Subject& reference, const Subject& oracle) {
  const Cases cases = cases_for(reference);
  std::vector<std::vector<Expected>> ours;
  for (const Rounding rounding : required_roundings) {
    ours.push_back(evaluate({reference.operation, reference.format, rounding}, cases));
  }
  const Format& format = reference.result_format();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto operands = cases.operands(index);
    const auto answers = rational_answers(oracle, operands);
    for (std::size_t mode = 0; mode < answers.size(); ++mode) {
      const Rounded& rounded = ours[mode][index].rounded;
      if (!agrees(format, rounded, answers[mode])) {
        return describe_case({reference.operation, reference.format, required_roundings[mode]},
                             operands) +
               ": " + to_hex(format, rounded.bits) + " " + describe_flags(rounded.flags) +
               ", not " + to_hex(format, answers[mode].bits) + " " +
               describe_flags(answers[mode].flags);
      }
    }
  }
  return cases.size() == 0 ? "no cases" : "";
}

class BasicOperations : public testing::TestWithParam<std::string> {};

TEST_P(BasicOperations, GiveTheBitsAndFlagsOfRationalArithmetic) {
  const Format& format = format_named(GetParam());
  int compared = 0;
  for (const Operation* operation : operations_named("basic")) {
    if (operation->accepts(format) && operation->provider != Provider::cuda_library) {
      EXPECT_EQ(first_disagreement({operation, &format}, {operation, &format}), "");
      ++compared;
    }
  }
  EXPECT_GE(compared, 12);
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format* format : all_formats()) {
    names.emplace_back(format->name);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(In, BasicOperations, testing::ValuesIn(format_names()),
                         [](const auto& format) { return format.param; });

TEST(RationalOracle, NoticesAWrongValue) {
  EXPECT_NE(first_disagreement(subject("fmod", e3m2), subject("remainder", e3m2)), "");
}

TEST(RationalOracle, NoticesAMissingFlag) {
  EXPECT_NE(first_disagreement(subject("nearbyint", e4m3), subject("rint", e4m3)), "");
}

TEST(RationalOracle, NoticesASecondRounding) {
  EXPECT_NE(first_disagreement(subject("mul_add", f32), subject("fma", f32)), "");
}

Bits result_of(const Subject& of, std::initializer_list<Bits> operands) {
  return evaluate(of, std::span(operands.begin(), operands.size())).rounded.bits;
}

TEST(NanResults, KeepThePayloadOfTheirOperandAndAreQuiet) {
  EXPECT_EQ(result_of(subject("add", f32), {0x3f800000, 0xff800123}), 0xffc00123);
  EXPECT_EQ(result_of(subject("to_f64", f32), {0x7f800001}), 0x7ff8000020000000);
  EXPECT_EQ(result_of(subject("to_f16", f32), {0x7f800001}), 0x7e00);
}

TEST(SignOperations, LeaveASignallingNanSignalling) {
  EXPECT_EQ(result_of(subject("neg", f32), {0x7f800123}), 0xff800123);
  EXPECT_EQ(result_of(subject("abs", f32), {0xff800123}), 0x7f800123);
}

TEST(Tf32Conversion, TakesTiesAwayFromZeroOnlyAsCudasIntrinsic) {
  EXPECT_EQ(result_of(subject("__float_to_tf32", f32), {0x3f801000}), 0x3f802000);
  EXPECT_EQ(result_of(subject("to_tf32", f32), {0x3f801000}), 0x3f800000);
}

TEST(Patterns, RoundAfterEveryStep) {
  const auto step = [](const char* name, Bits a, Bits b) {
    return rational_answers(subject(name, f32), std::array{a, b}).front();
  };
  const Subject pattern = subject("mul_sub_mul", f32);
  const Cases cases = first_level_cases(pattern);
  std::size_t compared = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto x = cases.operands(index);
    const auto left = step("mul", x[0], x[1]);
    const auto right = step("mul", x[2], x[3]);
    const auto difference = step("sub", left.bits, right.bits);
    if (!left.is_nan && !right.is_nan && !difference.is_nan) {
      ASSERT_EQ(evaluate(pattern, x).rounded.bits, difference.bits) << describe_case(pattern, x);
      ++compared;
    }
  }
  EXPECT_GT(compared, 4000);
}

TEST(Patterns, TwoSumRecoversWhatTheSumLost) {
  const Bits tiny = bits_of(f32, "0x1p-40");
  EXPECT_EQ(result_of(subject("two_sum", f32), {0x3f800000, tiny}), tiny);
  EXPECT_EQ(result_of(subject("add_sub", f32), {0x3f800000, tiny}), 0);
}

TEST(Dot, IsSummedInOrderWhileItsTrueValueIsExact) {
  std::vector<Bits> operands(2 * dot_length);
  std::ranges::fill(std::span(operands).last(dot_length), bits_of(f32, "1"));
  operands[0] = bits_of(f32, "0x1p100");
  operands[1] = bits_of(f32, "0x1p-100");
  operands[2] = bits_of(f32, "-0x1p100");
  EXPECT_EQ(evaluate(subject("dot", f32), operands).rounded.bits, 0);
  EXPECT_EQ(encode(f32, true_value(subject("dot", f32), operands)), operands[1]);
}

}  // namespace
}  // namespace ulpscope::test
