#include "tests/sweep/fast_paths.h"

#include "src/commands/sweep/enumeration.h"
#include "src/commands/sweep/plan.h"
#include "tests/sweep/sweep_harness.h"

namespace ulpscope::test {
namespace {

struct PlantedSweep {
  std::string function;
  std::string format;
  std::string rounding;
  std::string range;
  std::optional<std::string> second_range;
  std::string statement{};  // In the operation's place, unless it is empty.
};

/// Pairs of binary32 values go in large blocks, however few they are.
Json result_of(const PlantedSweep& planted, const std::string& target, bool use_filter) {
  sweep::Options options;
  options.request = {
      {planted.function}, {}, planted.format, planted.rounding, planted.range, {}, {}, {}, {}, {}};
  options.request.second_range = planted.second_range;
  options.request.exhaustive = true;
  const auto plan = plan_sweep(options);
  auto kernel = plan.kernel_for(plan.subjects[0]);
  kernel.statement = planted.statement;
  std::vector<std::unique_ptr<sweep::SweptFunction>> builds;
  builds.push_back(std::make_unique<sweep::SweptFunction>(plan.subjects[0], recipe_for(target, {}),
                                                          nullptr, kernel));
  sweep::EnumerationPlan every_input{plan.ranges, {}, use_filter};
  if (planted.second_range && use_filter) {
    every_input.most_in_small_blocks = 0;
  }
  sweep::Checkpoint unused("", "unused");
  sweep::Record record;
  record.results = enumerate(builds, every_input, unused, [](double) {}).outcome.results;
  return Json::parse(record_as_json(record)).at("results").at(0);
}

}  // namespace

void expect_halves_to_agree_with_mpfr(const std::string& target) {
  for (const char* words :
       {"add sub mul div --range 0:1e-7", "add mul div two_sum --range 1.001:1.002",
        "add mul less --range=:-65504", "add mul --rounding down --range=-3.002:-3"}) {
    expect_filter_to_agree_with_mpfr(fmt::format("sweep --format f16 -t {} {}", target, words));
  }
}

void expect_roundings_to_agree_with_mpfr(const std::string& target) {
  for (const char* rounding : {"up", "down", "zero"}) {
    for (const float place : {4.0F, -0x1p-128F}) {
      expect_filter_to_agree_with_mpfr(fmt::format("sweep sqrt rcp -t {} --rounding {} {}", target,
                                                   rounding, range_around(place, 6000)));
    }
  }
}

void expect_conversions_to_agree_with_mpfr(const std::string& target) {
  for (const float place : {464.0F, -0x1p-10F, 61440.0F, 65520.0F, -0x1p31F}) {
    expect_filter_to_agree_with_mpfr(fmt::format(
        "sweep to_e4m3 to_e5m2 to_f16 to_i32 to_f64 -t {} {}", target, range_around(place, 3000)));
  }
}

void expect_expressions_to_agree_with_mpfr(const std::string& target) {
  const auto on = [&](const char* function, const char* expression, const auto& places) {
    for (const float place : places) {
      expect_filter_to_agree_with_mpfr(
          fmt::format("sweep -t {} --source tests/bench/activations.cu --function {} {}", target,
                      function, range_around(place, 700)),
          {"--against", expression});
    }
  };
  on("sigmoid", "1/(1 + exp(-x))", std::array{1.0F, -88.72284F, -1e30F, 0x1p-23F});
  on("gelu", "0.5*x*(1 + erf(x/sqrt(2)))", std::array{-5.5F, 0x1p-126F, -1e30F, 0.0F});
  on("sigmoid", "sin(x)/x", std::array{0.0F});
  on("softplus", "log(1 + exp(x))", std::array{20.0F, 3e38F, -103.97F});
  // No identity saves this form from cancelling, so that MPFR has to take over.
  on("gelu", "x/2 + x/2*erf(x/sqrt(2))", std::array{-3.0F, -7.0F});
}

void expect_large_blocks_to_agree_with_mpfr(const std::string& target) {
  for (const PlantedSweep& pairs :
       {PlantedSweep{"div", "f32", "nearest", "1.7:1.70004", "1.6999:1.7001"},
        PlantedSweep{"div", "f32", "nearest", "-1.99998:-1.99996", "1.3:1.30024"},
        PlantedSweep{"div", "f32", "nearest", "0x1.fffep-30:0x1.0001p-29",
                     "0x1.fffp96:0x1.0008p97"},
        PlantedSweep{"pow", "f32", "nearest", "2:2.00002", "2.9999:3.0001"}}) {
    expect_same_figures(result_of(pairs, target, true), result_of(pairs, target, false),
                        fmt::format("{} {} on {}", pairs.function, pairs.range, target));
  }
}

void expect_planted_results_to_be_found(const std::string& target) {
  for (const auto& [planted, inputs] : std::vector<std::pair<PlantedSweep, Json>>{
           {{"mul",
             "f16",
             "nearest",
             "1.2:1.3",
             {},
             "result = a == (Operand)1.25F && b == (Operand)3.0F ? (Operand)3.752F : a * b"},
            {"0x3d00", "0x4200"}},
           {{"sqrt",
             "f32",
             "up",
             "2.24:2.26",
             {},
             "result = (float)a == 2.25F ? 0x1.800002p0F : (float)sqrt(a)"},
            Json::array({"0x40100000"})},
           {{"div", "f32", "nearest", "1.4999:1.5001", "1.1999:1.2001",
             "result = a == 1.5F && b == 1.2F ? 0x1.3ffffep0F : a / b"},
            {"0x3fc00000", "0x3f99999a"}},
           {{"div", "f32", "nearest", "1.4999:1.5001", "1.1999:1.2001",
             "result = a == 1.5F && b == 1.2F ? 5.0F : a / b"},
            {"0x3fc00000", "0x3f99999a"}}}) {
    const Json result = result_of(planted, target, true);
    EXPECT_EQ(result.at("misrounded"), 1) << planted.statement;
    EXPECT_EQ(result.at("bound_verdict"), "exceeded") << planted.statement;
    EXPECT_EQ(result.at("bound_witness").at("inputs"), inputs) << planted.statement;
  }
  const Scratch scratch;
  const auto source = scratch.write("planted.c", R"(
    #include <math.h>
    float f(float x) { return (float)(1 / (1 + exp(-(double)x)) + (x == 0x1.579bdep0f ? 6e-8 : 0)); })");
  const auto result = run_json("sweep --function f --against 1/(1+exp(-x)) --range 1.3:1.4",
                               {"--source", source, "-t", target})
                          .record.at("results")[0];
  EXPECT_EQ(result.at("misrounded"), 1);
  EXPECT_EQ(result.at("worst").at("inputs")[0], "0x3fabcdef");
}

}  // namespace ulpscope::test
