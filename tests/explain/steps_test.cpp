#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <deque>

#include "reference/format.h"
#include "reference/precise.h"
#include "src/commands/explain/explain.h"
#include "src/commands/explain/real_arithmetic.h"
#include "src/program/replay/exact.h"
#include "support/text.h"
#include "tests/harness.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

using testing::ElementsAre;

explain::Workings explained(const std::string& text, const std::string& values,
                            const char* format = "f32", const char* rounding = "nearest") {
  return explain::run({text, {values}, {}, {format}, rounding}, current_context()).workings;
}

Json on_target(const std::string& text, const std::string& rest) {
  const auto finished = run_json(
      "explain", {text, rest.substr(0, rest.find(" -t")), "-t", rest.substr(rest.find(" -t") + 4)});
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.record.at("results").at(0);
}

// Binary64 holds every sum and product of two such values, so it gives the three bits directly.
TEST(ExplainSteps, GuardRoundAndStickyOfEveryPositiveSumAndProductInAToyFormat) {
  const auto value_of = [](int bits) {
    return bits < 8 ? bits / 32.0 : std::ldexp(8 + bits % 8, bits / 8 - 6);
  };
  for (int a = 1; a < 56; ++a) {
    for (int b = a; b < 56; ++b) {
      for (const bool adds : {true, false}) {
        const double exact = adds ? value_of(a) + value_of(b) : value_of(a) * value_of(b);
        const double eighths = std::ldexp(exact, 5 - std::max(std::ilogb(exact), -2));
        const auto kept = static_cast<int>(eighths);
        const bool is_inexact = eighths != kept || kept % 4 != 0;
        const bool increments = (kept & 2) != 0 && (eighths != kept || (kept & 5) != 0);
        const auto step =
            explained(adds ? "a+b" : "a*b", fmt::format("a={:#x},b={:#x}", a, b), "e3m3")
                .steps.at(0)
                .delivery;
        if (exact >= 15.5) {
          ASSERT_EQ(step.decision, "overflow");
          continue;
        }
        ASSERT_EQ(std::tuple(step.cut->guard, step.cut->round, step.cut->sticky),
                  std::tuple(kept >> 1 & 1, kept & 1, eighths != kept ? 1 : 0))
            << exact;
        ASSERT_EQ(step.decision, increments   ? "increment"
                                 : is_inexact ? "truncate"
                                              : "exact")
            << exact;
      }
    }
  }
}

TEST(ExplainSteps, NameFlagsCancellationAndAbsorption) {
  EXPECT_EQ(explained("a/0", "a=1").flags, "divide-by-zero");
  EXPECT_EQ(explained("a*a", "a=1e-30").flags, "underflow+inexact");
  EXPECT_EQ(explained("sqrt(a)", "a=-1").flags, "invalid");
  EXPECT_EQ(explained("a-1", "a=0x1.00001p0").steps[0].cancelled_bits, 20);
  EXPECT_EQ(explained("a+1", "a=0x1.00001p0").steps[0].cancelled_bits, std::nullopt);
  EXPECT_EQ(explained("1+a", "a=2^30").steps[0].absorbed, "first");
  EXPECT_EQ(explained("a+1", "a=2^-100", "f32", "up").as_written, "0x3f800001");
}

TEST(ExplainSteps, FusedResultsAreThoseOfTheCLibrarysFma) {
  const float a = 1.1F;
  const float b = 1.3F;
  const float c = 1.43F;
  const auto bits = [](float value) { return to_hex(f32, std::bit_cast<std::uint32_t>(value)); };
  const auto fused = [](const char* text) {
    Words results;
    for (const auto& outcome : explained(text, "a=1.1 b=1.3 c=1.43").fused) {
      results.push_back(outcome.got);
    }
    return results;
  };
  EXPECT_THAT(fused("a*b-c"), ElementsAre(bits(std::fma(a, b, -c))));
  EXPECT_THAT(fused("c-a*b"), ElementsAre(bits(std::fma(-a, b, c))));
  EXPECT_THAT(fused("-(a*b)+c"), ElementsAre(bits(std::fma(-a, b, c))));
  EXPECT_THAT(fused("a*c-b*b"),
              ElementsAre(bits(std::fma(a, c, -(b * b))), bits(std::fma(-b, b, a * c))));
  EXPECT_THAT(fused("a*b*c"), ElementsAre());
}

TEST(ExplainExact, RaisesThePrecisionUntilTheRoundingIsDecided) {
  // Rump's example, whose value is -54767/66192.
  const auto rump = explained(
      "333.75*pow(b,6) + a*a*(11*a*a*b*b - pow(b,6) - 121*pow(b,4) - 2) + 5.5*pow(b,8) + a/(2*b)",
      "a=77617 b=33096", "f64");
  EXPECT_EQ(rump.exact, to_hex(f64, std::bit_cast<std::uint64_t>(-54767.0 / 66192)));
  EXPECT_NE(rump.as_written, rump.exact);
  EXPECT_EQ(explained("exp(x)-1", "x=2^-1000", "f64").exact, "0x0170000000000000");
  EXPECT_EQ(explained("sqrt(x)*sqrt(x)-x", "x=2").exact, "0x00000000");
  EXPECT_EQ(explained("x/3*3", "x=1").exact, "0x3f800000");
  EXPECT_EQ(explained("log(x-2)+1", "x=1").exact, "0x7fc00000");
}

TEST(ExplainExact, ClaimsNothingThatNoPrecisionDecides) {
  EXPECT_EQ(explained("floor(x/3*3)", "x=1").exact, std::nullopt);
  EXPECT_EQ(explained("1/(x/3*3-x)", "x=1").exact, std::nullopt);
  EXPECT_EQ(explained("sin(exp(x))", "x=1e8").exact, std::nullopt);
}

TEST(ExplainExact, AnIntegerSumThatWrapsIsNotCalledExact) {
  const auto record =
      explain::run({"mma", {"a=[127] b=[127] c=2147483647"}, {}, {"i8"}}, current_context());
  EXPECT_EQ(record.workings.exact, std::nullopt);
  EXPECT_EQ(record.workings.exact_value->decimal, "2147499776");
  EXPECT_EQ(record.results.at(0).got, "0x80003f00");
}

TEST(ExplainTargets, MarkTheFirstStepThatPartsAndShowItsCause) {
  SKIP_IF(missing_x86_feature("fma"));
  for (const auto& [text, rest, step, cause] :
       std::vector<std::tuple<const char*, const char*, int, const char*>>{
           {"sqrt(y) + (x*x - y*y)", "x=1.1,y=1.1 -t host:fma", 4, "contraction"},
           {"(x*x + 1)/x", "x=1e20 -t host:x87", 3, "excess-precision"},
           {"x*x*y", "x=1e-20,y=1e20 -t host:ftz", 1, "flushed-result"},
           {"(x + y - x)*y", "x=1e8,y=3 -t host:fast-math", 2, "reassociation"}}) {
    const auto result = on_target(text, rest);
    EXPECT_EQ(result.value("parts_at", 0), step) << text;
    EXPECT_EQ(result["causes"], Json({cause})) << text;
  }
}

TEST(ExplainTargets, AStrictBuildNeverParts) {
  const auto result =
      on_target("to_f32(to_f64(x)*0.1 - 1) / -abs(rcp(x)) + fmin(x, pi)", "x=1.7 -t host:strict");
  EXPECT_FALSE(result.contains("parts_at"));
  EXPECT_EQ(result["steps"].size(), 10);
}

TEST(ExplainTargets, AWrongResultThatNothingDocumentsIsAFinding) {
  const Scratch scratch;
  const auto header =
      scratch.write("fault.h", "#include <math.h>\n#define expf(x) (expf(x) + 1)\n");
  const auto finished = run_json(
      "explain exp(x)*2 x=1", {"-t", "host:-D_GLIBCXX_INCLUDE_NEXT_C_HEADERS= -include " + header});
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_EQ(finished.record["results"][0]["parts_at"], 1);
  EXPECT_THAT(join(split(finished.err.substr(0, finished.err.find("\n\n"))), " "),
              testing::EndsWith("is not documented."));
}

TEST(ExplainTargets, AModelSaysThatItIsOne) {
  const auto early = run({"explain", "x*x*y", "x=1e-20", "y=1e20", "-t", "sm_13"}).out;
  EXPECT_THAT(early, testing::HasSubstr(
                         "On sm_13 (modelled GTX 280) at step #1, subnormal results become zero"));
  EXPECT_THAT(early, testing::ContainsRegex("one\\s+operation\\s+at\\s+a\\s+time"));
  SKIP_IF(missing_nvrtc());
  const auto result = on_target("(x*x + y)*2", "x=0x3f800001,y=0xbf800002 -t sm_90");
  EXPECT_EQ(result["origin"], "modelled");
  EXPECT_EQ(result["got"], "0x29000000");  // As an H100 gives.
}

TEST(ExplainTargets, AGpuFusesAndFlushes) {
  SKIP_IF(missing_gpu());
  EXPECT_EQ(on_target("(x*x + y)*2", "x=0x3f800001,y=0xbf800002 -t cuda")["causes"],
            Json({"contraction"}));
  EXPECT_EQ(on_target("x*x*y", "x=1e-20,y=1e20 -t cuda:ftz")["got"], "0x00000000");
}

/// With so many bits that no bound is needed.
Bits by_brute_force(const Expression& expression, const std::vector<Real>& variables) {
  std::deque<BigFloat> known;
  for (const Node& node : expression.nodes) {
    std::vector<mpfr_srcptr> operands;
    for (const auto operand : node.operands) {
      operands.push_back(known[operand]);
    }
    auto& value = known.emplace_back(3000);
    const auto place = std::ranges::find(expression.variables, node.text);
    if (node.kind == Node::Kind::call) {
      precise_formula (*node.operation)(value, operands);
    } else {
      const SmallFloat given(node.kind == Node::Kind::number
                                 ? node.value
                                 : variables[place - expression.variables.begin()],
                             128);
      (mpfr_set)(value, given, MPFR_RNDN);
    }
  }
  return encode(f64, leading_bits(known.back()));
}

TEST(ExactValue, IsNotGivenWhereNoPrecisionDecidesIt) {
  // x/3*3 is x, but at any precision it only comes close.
  const std::vector one{decode(f64, 0x3ff0000000000000)};
  for (const char* text : {"equal(x/3*3, x)", "floor(x/3*3)", "1/(x/3*3 - x)", "pow(-2, x/3*3)",
                           "pow(-1, log(8*x)/log(2))", "fmod(1, x/3*3 - x)", "fmod(x/3*3, 1) > 0",
                           "tgamma(-x/3*3)", "atan(1/(x/3*3 - x))"}) {
    const auto expression = parse_expression(text);
    EXPECT_FALSE(explain::in_real_arithmetic(
        {expression, read_assignments({"x=1"}), f64, Rounding::nearest}))
        << text;
    EXPECT_TRUE(exact_value(expression, one, f64).stop) << text;
  }
}

TEST(ExactValue, IsFoundThroughValuesBeyondAnyExponentRange) {
  const std::vector large{decode(f64, 0x4630000000000000)};
  for (const auto& [text, expected] : {std::pair{"1/(1 + exp(x))", 0.0},
                                       {"1/cosh(x)", 0.0},
                                       {"sqrt(exp(-x))", 0.0},
                                       {"fmin(exp(x), 1)", 1.0},
                                       {"pow(-2, x/x)", -2.0},
                                       {"fmod(x - x, x/3)", 0.0}}) {
    const auto expression = parse_expression(text);
    const auto explained = explain::in_real_arithmetic(
        {expression, read_assignments({"x=0x4630000000000000"}), f64, Rounding::nearest});
    ASSERT_TRUE(explained) << text;
    const auto bits = to_hex(f64, std::bit_cast<std::uint64_t>(expected));
    EXPECT_EQ(to_hex(f64, encode(f64, *explained)), bits) << text;
    EXPECT_EQ(to_hex(f64, encode(f64, exact_value(expression, large, f64).values.at(0))), bits)
        << text;
  }
}

TEST(ExactValue, JustBelowOneIsRoundedUpToOne) {
  const auto exact = explain::in_real_arithmetic(
      {parse_expression("1/(1 + exp(-x))"), read_assignments({"x=1e5"}), f32, Rounding::up});
  ASSERT_TRUE(exact);
  EXPECT_EQ(to_hex(f32, encode(f32, *exact, Rounding::up)), "0x3f800000");
}

TEST(ExactValue, IsTheSameInExplainInAuditAndByBruteForce) {
  Random random(1);
  for (const char* text :
       {"(x + y)*(x + y) - x*x - 2*x*y", "sqrt(x*x + y) - x", "exp(y/(x + y)) - 1",
        "sin(x + y) - sin(x)", "log(x + y)/(x - y)", "hypot(x/3, y/7) - x/3",
        "fma(x/3, y/3, -x*y/9) + x", "atan2(x/3, y/7)", "(y/7 - x/3)*(x/5 - y/9)*(-x/3)",
        "fmod(x/3, y/7)", "cos(x/3)*tan(y/3)"}) {
    for (int turn = 0; turn < 40; ++turn) {
      // Between 2^-30 and 2^30.
      const auto draw = [&] {
        return Bits{(std::uint64_t{993} << 52) + random.next() % (std::uint64_t{60} << 52)};
      };
      const std::array bits{draw(), draw()};
      const auto values = fmt::format("x={} y={}", to_hex(f64, bits[0]), to_hex(f64, bits[1]));
      const auto expression = parse_expression(text);
      std::vector<Real> variables;
      for (const auto& name : expression.variables) {
        variables.push_back(decode(f64, bits[name == "x" ? 0 : 1]));
      }
      const auto explained = explain::in_real_arithmetic(
          {expression, read_assignments({values}), f64, Rounding::nearest});
      ASSERT_TRUE(explained) << text << " " << values;
      const auto expected = to_hex(f64, by_brute_force(expression, variables));
      EXPECT_EQ(to_hex(f64, encode(f64, *explained)), expected) << text << " " << values;
      EXPECT_EQ(to_hex(f64, encode(f64, exact_value(expression, variables, f64).values.at(0))),
                expected)
          << text << " " << values;
    }
  }
}

}  // namespace
}  // namespace ulpscope::test
