#include <cmath>

#include "reference/measures.h"
#include "src/commands/sweep/true_expression.h"
#include "support/process.h"
#include "tests/sweep/sweep_harness.h"
#include "tests/usual_report.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const std::string of_activations = "sweep -t host --source tests/bench/activations.cu --function ";

TEST(SweepExpression, EachRewrittenFormHasTheValueThatLongDoubleGivesItAsWritten) {
  using Long = long double;
  const Long pi = std::acos(-1.0L);
  const std::vector<std::pair<const char*, std::function<Long(Long)>>> forms{
      {"erf(x) + 1", [](Long x) { return std::erf(x) + 1; }},
      {"1 - erf(2*x)", [](Long x) { return 1 - std::erf(2 * x); }},
      {"1 + tanh(x)", [](Long x) { return 1 + std::tanh(x); }},
      {"1 - tanh(x)", [](Long x) { return 1 - std::tanh(x); }},
      {"exp(x) - 1", [](Long x) { return std::exp(x) - 1; }},
      {"1 - exp(x)", [](Long x) { return 1 - std::exp(x); }},
      {"1 - cos(x)", [](Long x) { return 1 - std::cos(x); }},
      {"log(1 + x)", [](Long x) { return std::log(1 + x); }},
      {"log(1 - x)", [](Long x) { return std::log(1 - x); }},
      {"log(exp(x) + 1)", [](Long x) { return std::log(std::exp(x) + 1); }},
      {"exp(x)/(1 + exp(x))", [](Long x) { return std::exp(x) / (1 + std::exp(x)); }},
      {"exp(x)/(1 + exp(-x))", [](Long x) { return std::exp(x) / (1 + std::exp(-x)); }},
      {"sin(x*pi) + cos(M_PI*x)", [&](Long x) { return std::sin(x * pi) + std::cos(pi * x); }},
      {"x^2 + x^3 + x**4 + pow(x, 5)", [](Long x) { return x * x * (1 + x * (1 + x * (1 + x))); }},
      {"x*M_2_SQRTPI*M_SQRT1_2*M_LOG2E",
       [&](Long x) { return x * std::sqrt(2 / pi) / std::log(2.0L); }},
      {"x*e^x/(1 + E^x)*PI", [&](Long x) { return x * std::exp(x) / (1 + std::exp(x)) * pi; }},
      {"(exp(x) - 1)/(1 + exp(x))", [](Long x) { return (std::exp(x) - 1) / (1 + std::exp(x)); }},
      {"log(exp(x) + exp(2*x))", [](Long x) { return std::log(std::exp(x) + std::exp(2 * x)); }},
      {"x*0.1f - x*10^-3", [](Long x) { return x * 0.1F - x * 1e-3L; }}};
  for (const auto& [text, as_written] : forms) {
    const sweep::TrueExpression expression(text);
    for (const double x : {-0.875, -0.3125, -0.0, 0.0, 0.4375, 0.9375}) {
      const double value =
          to_double(expression.value_at(f64, std::array{encode(f64, from_double(x))}));
      const auto expected = static_cast<double>(as_written(x));
      EXPECT_NEAR(value, expected, 0x1p-50 * std::abs(expected)) << text << " at " << x;
      EXPECT_EQ(std::signbit(value), std::signbit(expected)) << text << " at " << x;
    }
  }
}

TEST(SweepExpression, FiguresEqualThoseOfALoopInLongDouble) {
  std::uint64_t misrounded = 0;
  long double worst = 0;
  for (float x = -2.25F; x <= -2.2F; x = std::nextafter(x, 0.0F)) {
    const float got = 1 / (1 + std::exp(-x));
    const long double exact = 1 / (1 + std::exp(-static_cast<long double>(x)));
    misrounded += got != static_cast<float>(exact) ? 1 : 0;
    worst = std::max(worst, std::ldexp(std::abs(got - exact), 23 - std::ilogb(exact)));
  }
  const auto finished =
      run_json(of_activations + "sigmoid --against 1/(1+exp(-x)) --range=-2.25:-2.2");
  const auto& result = finished.record["results"][0];
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(result["misrounded"], misrounded);
  EXPECT_NEAR(result["max_ulp_error"].get<double>(), static_cast<double>(worst), 1e-9);
}

TEST(SweepExpression, AnOverflowIsAFindingAndALargeErrorAnswersToTheTolerance) {
  const Scratch scratch;
  const auto source =
      scratch.write("naive.c", "#include <math.h>\nfloat f(float x) { return logf(1 + expf(x)); }");
  const auto sweep = [&](const std::string& more) {
    return run_json("sweep -t host --function f --against log(1+exp(x)) " + more,
                    {"--source", source});
  };
  const auto overflowing = sweep("--range 88:89");
  EXPECT_EQ(overflowing.status, 1);
  EXPECT_EQ(deviation_in(overflowing.record["results"][0], "class-change")["witness"]["got"],
            "0x7f800000");
  EXPECT_EQ(sweep("--range=-20:-19").status, 0);
  EXPECT_EQ(sweep("--range=-20:-19 --max-ulp 1000").status, 1);
}

TEST(SweepExpression, AValueJustBelowAPowerOfTwoHasTheSmallerUlp) {
  const Scratch scratch;
  const auto source = scratch.write("below.c", "float f(float x) { return 0.99999994f; }");
  for (const char* words :
       {"1/(1+exp(-x)) --range 112:112.001", "1/(1+exp(-x)) --range 1e30:1.00001e30",
        "sin(x)/x --range 1e-30:1.00001e-30", "2*(1-cos(x))/x^2 --range 3e-44:4e-44"}) {
    const auto finished =
        run_json(fmt::format("sweep -t host --function f --max-ulp 0.75 --against {}", words),
                 {"--source", source});
    EXPECT_EQ(finished.status, 1) << words;
    EXPECT_NEAR(finished.record["results"][0]["max_ulp_error"], 1, 1e-9) << words;
  }
}

TEST(SweepExpression, OperandsAreListedWhereTheirOrderIsNotPlain) {
  const Scratch scratch;
  const auto source = scratch.write("two.c", "float f(float y, float x) { return y - 2 * x; }");
  const auto against = [&](const std::string& text) {
    return run_json(
        "sweep -t host --function f --exhaustive --range 1:1.00001 --range b=3:3.00001 --max-ulp "
        "0.5",
        {"--source", source, "--against", text});
  };
  EXPECT_TRUE(is_refused(against("y - 2*x"), "'y, x: y - 2*x'"));
  EXPECT_EQ(against("y, x: -2*x + y").status, 0);
  EXPECT_TRUE(is_refused(against("pi, x: pi - 2*x"), "another name"));
  EXPECT_EQ(against("-2*b + a").status, 0);
  EXPECT_EQ(against("x, y: y - 2*x").status, 1);
  EXPECT_TRUE(is_refused(against("y, x: y - 2*z"), "not among the operands"));
}

TEST(SweepExpression, AnInputWithNoCorrectResultIsCountedAndNotJudged) {
  const Scratch scratch;
  const Words sinc{"--source", scratch.write("sinc.c", "float f(float x) { return 1; }")};
  const std::string command = "sweep -t host --function f --against sin(x)/x --range=";
  expect_filter_to_agree_with_mpfr(command + "-1e-44:1e-44", sinc);
  const auto around_zero = run_json(command + "-1e-44:1e-44", sinc);
  EXPECT_EQ(around_zero.status, 0);
  EXPECT_EQ(around_zero.record["results"][0]["not_judged"], 2);
  EXPECT_EQ(run_json(command + "0:0", sinc).status, 2);
  EXPECT_THAT(answer_in(run(split("sweep to_i32 -t host --range 2147483000:2147484000")).out),
              HasSubstr("not judged at 2 inputs, where no i32 holds"));
}

TEST(SweepPairs, FastDivisionHasNoBoundAtHugeDivisors) {
  SKIP_IF(missing_nvrtc());
  const auto finished =
      run(split("sweep div -t sm_90:fast-math --exhaustive --range 3.4028e38:3.40281e38 --range "
                "b=3.4028e38:3.40281e38"));
  EXPECT_THAT(answer_in(finished.out), HasSubstr("No bound applies"));
}

TEST(SweepExpression, TheOfferedCommandGivesTheWorstCaseAgain) {
  const Words words = split(of_activations + "gelu --against x*normcdf(x) --range=-3.1:-3");
  const auto commands = next_commands_in(run(words).out);
  ASSERT_FALSE(commands.empty());
  const auto worst = run_json("", words).record["results"][0]["worst"];
  EXPECT_EQ(run_json("", commands.front()).record["results"][0]["worst"], worst);
}

TEST(SweepExpression, Binary64AndTwoOperandsAreSearched) {
  const Scratch scratch;
  const auto source =
      scratch.write("two.c", "double f(double a, double b) { return a * b / (a + b); }");
  const auto result =
      run_json(
          "sweep -t host --format f64 --function f --against x*y/(x+y) --cases 100000 "
          "--range 1:2 --range b=4:8",
          {"--source", source})
          .record["results"][0];
  // Three roundings of at most 2^-53 each.
  EXPECT_GT(result["max_ulp_error"], 1.2);
  EXPECT_LT(result["max_ulp_error"], 3);
  EXPECT_THAT(result["worst"]["inputs"][1].get<std::string>(), testing::StartsWith("0x401"));
}

TEST(SweepExpression, WhatHasNoValueIsRefusedAndNeverBlamedOnTheFunction) {
  const auto against = [](const std::string& text) {
    return run_json(of_activations + "sigmoid --range 1e6:1.00001e6", {"--against", text});
  };
  EXPECT_TRUE(is_refused(against("1/(1+exp(-x)"), "column"));
  EXPECT_TRUE(is_refused(against("1/3"), "0 variables"));
  EXPECT_TRUE(is_refused(against("nextafter(x, 1)"), "no meaning"));
  EXPECT_TRUE(is_refused(against("sigmoid"), "no operation"));
  EXPECT_TRUE(is_refused(against("sin(exp(x))"), "--range"));
}

TEST(SweepPairs, EveryPairInTwoRangesIsTriedAndTheTimeIsSaidFirst) {
  std::uint64_t bit_sum = 0;
  std::uint64_t pairs = 0;
  for (std::uint32_t a = 0x3fc00000; a <= 0x3fc00054; ++a) {
    for (const auto& [first, last] : {std::pair{0x0U, 0x100U}, {0x80000000U, 0x80000040U}}) {
      for (std::uint32_t b = first; b <= last; ++b, ++pairs) {
        bit_sum += std::bit_cast<std::uint32_t>(std::bit_cast<float>(a) * std::bit_cast<float>(b));
      }
    }
  }
  const auto finished = run_json(
      "sweep mul -t host --exhaustive --range a=1.5:0x1.8000a8p0 --range B=-0x1p-143:0x1p-141");
  EXPECT_THAT(finished.err, HasSubstr("will take about"));
  EXPECT_EQ(finished.record["results"][0]["cases"], pairs);
  EXPECT_EQ(finished.record["results"][0]["bit_sum"], fmt::format("0x{:016x}", bit_sum));
  EXPECT_EQ(finished.record["results"][0]["exhaustive"], true);
}

TEST(SweepPairs, ShardsMergeIntoTheWholeSweep) {
  const Scratch scratch;
  const std::string command =
      "sweep div -t host:approx-div -t host --exhaustive --range 1:1.0001 --range b=3:3.0002";
  for (const char* shard : {"1", "2"}) {
    ASSERT_EQ(
        run(split(fmt::format("{} --shard {}/2 --json {}", command, shard, scratch.path(shard))))
            .status,
        0);
  }
  const auto merged = run_json("report", {scratch.path("1"), scratch.path("2")}).record;
  const auto whole = run_json(command).record;
  EXPECT_EQ(merged.at("results"), whole.at("results"));
  EXPECT_EQ(merged.at("agreement"), whole.at("agreement"));
  EXPECT_GT(whole["agreement"][0]["differing"], 0);
}

TEST(SweepPairs, NarrowRangesOfBinary64AreTriedByMpfr) {
  const auto result =
      run_json(
          "sweep div -t host --format f64 --exhaustive --range 1:0x1.00000000000ffp0 "
          "--range b=-0x1.8000000000003p1:-3")
          .record["results"][0];
  EXPECT_EQ(result["cases"], 256 * 4);
  EXPECT_EQ(result["misrounded"], 0);
}

TEST(SweepPairs, BadRangesAreRefused) {
  EXPECT_TRUE(is_refused(run_json("sweep div --exhaustive"), "at most 2^48"));
  EXPECT_TRUE(
      is_refused(run_json("sweep exp --format f64 --exhaustive --range 1:2"), "at most 2^32"));
  EXPECT_TRUE(is_refused(run_json("sweep exp --range b=1:2"), "two operands"));
  EXPECT_TRUE(is_refused(run_json("sweep div --range y=1:2"), "the second b"));
  EXPECT_TRUE(is_refused(run_json("sweep div --range 1:2 --range 3:4"), "given twice"));
  EXPECT_TRUE(is_refused(run_json("sweep fma --exhaustive"), "too many inputs"));
}

TEST(SweepHalves, TheToolkitsFunctionsRunUnderTheirOwnNameAndThePlainOne) {
  SKIP_IF(missing_nvrtc());
  EXPECT_TRUE(is_refused(run_json("sweep hexp -t sm_90"), "--format f16"));
  EXPECT_TRUE(
      is_refused(run_json("sweep hexp -t sm_90 --format f16 --rounding up"), "this rounding"));
  for (const std::string format : {"f16", "bf16"}) {
    const auto results =
        run_json("sweep exp hexp hfloor -t sm_90 --format " + format).record["results"];
    EXPECT_EQ(results[0]["cases"], 65536);
    EXPECT_EQ(results[0]["bit_sum"], results[1]["bit_sum"]);
    EXPECT_LT(results[1]["max_ulp_error"], 0.51);
    EXPECT_EQ(results[2]["misrounded"], 0);
  }
}

TEST(SweepLibrary, AFunctionIsTakenFromAnObjectFileOrALibraryAndNeverFromTheCLibrary) {
  const Scratch scratch;
  // The compiler would otherwise put an instruction in the place of this name.
  const auto source = scratch.write("mine.c", "float sqrtf(float x) { return x; }");
  for (const Words& command :
       {Words{"gcc", "-c", "-fno-builtin", source, "-o", scratch.path("mine.o")},
        {"gcc", "-shared", "-fno-builtin", source, "-o", scratch.path("libmine.so.1")},
        {"ar", "rc", scratch.path("libmine.a"), scratch.path("mine.o")}}) {
    ASSERT_EQ(run_to_completion(command, std::chrono::minutes(1)).failure, "");
  }
  for (const char* file : {"mine.o", "libmine.so.1", "libmine.a"}) {
    const Words with{"--source", scratch.path(file)};
    const auto swept = run_json("sweep --function sqrtf --against sqrt --range 4:4", with);
    EXPECT_EQ(swept.record["results"][0]["worst"]["got"], "0x40800000") << file << swept.err;
    EXPECT_TRUE(
        is_refused(run_json("sweep --function expf --against exp", with), "does not define expf"));
  }
  EXPECT_TRUE(is_refused(
      run_json("sweep --function f --against exp", {"--source", scratch.write("text.o", "text")}),
      "cannot read it"));
}

TEST(SweepBaseline, RepeatsTheSweepAndFailsOnlyForAChange) {
  const Scratch scratch;
  const auto source = scratch.write("f.c", "float f(float x) { return x * x * 1.000001f; }");
  const auto saved = scratch.path("before.json");
  ASSERT_EQ(
      run(split(fmt::format("sweep -t host --source {} --function f --against x^2 --range 1:1.01 "
                            "--max-ulp 1 --json {}",
                            source, saved)))
          .status,
      1);
  const auto same = run({"sweep", "--baseline", saved});
  EXPECT_EQ(same.status, 0);
  EXPECT_THAT(same.out, HasSubstr("0 of 1 result changed"));

  scratch.write("f.c",
                "float f(float x) { return x * x * (x == 1.005f ? 1.0000011f : 1.000001f); }");
  const auto changed = run_json("sweep --baseline", {saved});
  EXPECT_EQ(changed.status, 1);
  EXPECT_EQ(changed.record["baseline"]["changes"].size(), 1);
  EXPECT_TRUE(is_refused(run_json("sweep --range 1:1.02 --baseline", {saved}), "other cases"));
  EXPECT_TRUE(is_refused(run_json("sweep exp --baseline", {saved}), "nothing was compared"));
}

TEST(SweepBaseline, ComparesOtherFlagsAndOpensAReleasedRecord) {
  const Scratch scratch;
  const auto saved = scratch.path("before.json");
  run(split("sweep sqrt -t host --range 0:1e-40 --json " + saved));
  EXPECT_EQ(run(split("sweep -t host:strict --baseline " + saved)).status, 0);
  EXPECT_EQ(run(split("sweep -t host:ftz --baseline " + saved)).status, 1);
  EXPECT_EQ(run_json("sweep --baseline tests/fixtures/sweep.json").record["baseline"]["compared"],
            2);
}

TEST(SweepBaseline, ASearchServesOnlyIfItRepeats) {
  const Scratch scratch;
  const auto saved = scratch.path("before.json");
  run(split("sweep exp --format f64 -t host --cases 100000 --json " + saved));
  EXPECT_EQ(run({"sweep", "--baseline", saved}).status, 0);
  run(split("sweep exp --format f64 -t host --seconds 0.01 --json " + saved));
  EXPECT_TRUE(is_refused(run({"sweep", "--baseline", saved}), "--cases"));
}

}  // namespace
}  // namespace ulpscope::test
