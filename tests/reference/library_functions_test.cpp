#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "reference/measures.h"
#include "support/text.h"
#include "tests/reference/boost_functions.h"
#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

std::string plain_name(const std::string& name) {
  if (name == "__fdividef" || name == "__frsqrt_rn") {
    return name == "__fdividef" ? "divide" : "rsqrt";
  }
  return name.starts_with("__") ? name.substr(2, name.size() - 3) : name;
}

std::vector<Real> values_of(const Format& format, std::span<const Bits> operands) {
  std::vector<Real> values;
  for (const Bits operand : operands) {
    values.push_back(decode(format, operand));
  }
  return values;
}

testing::AssertionResult agrees_with_boost(const Subject& of, std::span<const Bits> operands,
                                           const std::string& function) {
  const Real ours = evaluate(of, operands).exact;
  const auto theirs = boost_value(function, values_of(*of.format, operands));
  const auto failure = [&] { return testing::AssertionFailure() << describe_case(of, operands); };
  if (!theirs || !ours.is_finite()) {
    return !theirs && !ours.is_finite() ? testing::AssertionSuccess()
                                        : failure() << ": only one side is finite";
  }
  if (function == "j0" || function == "j1" || function == "y0" || function == "y1") {
    const bool is_close = scaled_difference(ours, *theirs, std::max(0, ours.exponent)) < 0x1p-58;
    return is_close ? testing::AssertionSuccess() : failure();
  }
  // Boost only approaches a result that is exactly zero, as sinpi(1) is.
  const double error =
      ours.is_zero() ? scaled_difference(ours, *theirs, -150) : relative_error(ours, *theirs);
  if (error > (of.format->precision <= f32.precision ? 0x1p-61 : 0x1p-120)) {
    return failure() << ": relative error " << error;
  }
  for (const Rounding rounding : required_roundings) {
    // Nor can it say on which side of a boundary a value lies that is within 2^-120 of one.
    const bool is_decided = ours.sticky && (theirs->significand + 256) % bit(64) > 512;
    if (is_decided && evaluate({of.operation, of.format, rounding}, operands).rounded.bits !=
                          encode(*of.format, *theirs, rounding)) {
      return failure() << ": rounded differently " << name_of(rounding);
    }
  }
  return testing::AssertionSuccess();
}

TEST(LibraryFunctions, AgreeWithBoostOnOperandsOfModerateSize) {
  const auto is_moderate = [](const Real& x) {
    return x.is_finite_nonzero() && x.exponent >= -40 && x.exponent < 6;
  };
  for (const Operation& operation : all_operations()) {
    for (const Format* format : {&f32, &f64}) {
      if (!is_approximated(operation.family) || !operation.accepts(*format) ||
          operation.name == "nextafter") {
        continue;
      }
      const Subject of{&operation, format};
      const Cases cases = first_level_cases(of);
      int compared = 0;
      for (std::size_t index = cases.size(); index-- > 0 && compared < 100;) {
        const auto operands = cases.operands(index);
        if (std::ranges::all_of(values_of(*format, operands), is_moderate)) {
          ASSERT_TRUE(agrees_with_boost(of, operands, plain_name(operation.name)));
          ++compared;
        }
      }
      EXPECT_EQ(compared, 100) << operation.name;
    }
  }
}

TEST(LibraryFunctions, OurOwnFunctionsAgreeWithBoostInTheirTailsAndAtTheirSeams) {
  const std::vector<std::pair<std::string, std::string>> points{
      {"erfinv", "1e-300 0x1p-1074 0.5 -0.5 0x1.fffffffffffffp-2 0x1.fffffffffffffp-1 -0.999999"},
      {"erfcinv", "0x1p-1074 1e-300 1e-20 0.5 1.5 0x1.0000000000001p0 0x1.fffffffffffffp0"},
      {"erfcx", "-26.6 -9 1e-30 11.5 14 14.3 20 100 3000"},
      {"cyl_bessel_i0", "1e-25 -91.9 713.9 11999"},
      {"cyl_bessel_i1", "-1e-25 91.9 -713.9 11999"},
      {"normcdf", "-38.4 -14 -1e-30 5 8.2"},
      {"normcdfinv", "0x1p-1074 1e-300 0.25 0.75 0x1.0000000000001p-1 0x1.fffffffffffffp-1"}};
  for (const auto& [name, numbers] : points) {
    for (const auto& number : split(numbers)) {
      EXPECT_TRUE(agrees_with_boost(subject(name, f64), std::array{bits_of(f64, number)}, name));
    }
  }
}

TEST(LibraryFunctions, SinAgreesWithBoostAtAHugeArgumentNextToAMultipleOfPi) {
  EXPECT_TRUE(agrees_with_boost(subject("sin", f64), std::array{Bits{0x44b308ab84507e83}}, "sin"));
}

TEST(LibraryFunctions, TheComparisonNoticesAnotherFunction) {
  const std::array tiny{bits_of(f64, "0x1p-40")};
  EXPECT_TRUE(agrees_with_boost(subject("sin", f64), tiny, "sin"));
  EXPECT_FALSE(agrees_with_boost(subject("sin", f64), tiny, "tan"));
}

TEST(LibraryFunctions, GiveTheSpecialValuesThatCAndCudaPrescribe) {
  // The function, its operands and the result.
  for (const char* line : {"rsqrt -0 -inf",
                           "rsqrt inf 0",
                           "rsqrt -1 nan",
                           "rcbrt -0 -inf",
                           "rcbrt -inf -0",
                           "rcbrt -8 -0.5",
                           "erfinv 1 inf",
                           "erfinv -1 -inf",
                           "erfinv -0 -0",
                           "erfinv 1.5 nan",
                           "erfcinv 0 inf",
                           "erfcinv -0 inf",
                           "erfcinv 1 0",
                           "erfcinv 2 -inf",
                           "erfcinv -1e-300 nan",
                           "erfcx 0 1",
                           "erfcx inf 0",
                           "erfcx -inf inf",
                           "erfcx -1e300 inf",
                           "normcdf 0 0.5",
                           "normcdf -inf 0",
                           "normcdf inf 1",
                           "normcdf 1e300 1",
                           "normcdf -1e300 0",
                           "normcdfinv 0 -inf",
                           "normcdfinv 1 inf",
                           "normcdfinv 0.5 0",
                           "normcdfinv -1e-300 nan",
                           "rhypot inf nan 0",
                           "rhypot 0 0 inf",
                           "norm3d nan -inf 1 inf",
                           "norm3d 2 3 6 7",
                           "sinpi -3 -0",
                           "cospi 0.5 0",
                           "pow nan 0 1",
                           "pow -1 inf 1",
                           "pow -0 -3 -inf",
                           "lgamma -2 inf",
                           "tgamma -0 -inf",
                           "j1 -inf -0",
                           "logb 0 -inf",
                           "logb 0x1p-1074 -1074",
                           "exp 1e300 inf",
                           "exp -1e300 0",
                           "modf -inf -0",
                           "modf -2 -0",
                           "frexp inf inf",
                           "cyl_bessel_i0 -0 1",
                           "cyl_bessel_i0 -inf inf",
                           "cyl_bessel_i0 0x1p-1074 1",
                           "cyl_bessel_i1 -0 -0",
                           "cyl_bessel_i1 -1e300 -inf",
                           "cyl_bessel_i1 0x1p-1074 0x1p-1074"}) {
    const auto words = split(line);
    std::vector<Bits> operands;
    for (const auto& word : std::span(words).subspan(1, words.size() - 2)) {
      operands.push_back(bits_of(f64, word));
    }
    const Bits got = evaluate(subject(words.front(), f64), operands).rounded.bits;
    EXPECT_TRUE(same_but_for_payload(f64, got, bits_of(f64, words.back())))
        << line << ": got " << to_decimal(f64, got);
  }
}

TEST(LibraryFunctions, ResultsFarOutOfRangeStillRoundByDirection) {
  const auto exp_of = [](const char* x, Rounding rounding) {
    return evaluate(subject("exp", f32, rounding), std::array{bits_of(f32, x)}).rounded.bits;
  };
  EXPECT_EQ(exp_of("-1e38", Rounding::up), 1);
  EXPECT_EQ(exp_of("1e38", Rounding::down), 0x7f7fffff);
}

TEST(LibraryFunctions, NextafterStepsAsTheCLibraryDoes) {
  const Subject of = subject("nextafter", f64);
  const Cases cases = first_level_cases(of);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto x = cases.operands(index);
    const double next = std::nextafter(to_double(decode(f64, x[0])), to_double(decode(f64, x[1])));
    ASSERT_TRUE(
        same_but_for_payload(f64, evaluate(of, x).rounded.bits, encode(f64, from_double(next))))
        << describe_case(of, x);
  }
}

}  // namespace
}  // namespace ulpscope::test
