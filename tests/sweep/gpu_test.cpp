#include "tests/sweep/fast_paths.h"
#include "tests/sweep/sweep_harness.h"

namespace ulpscope::test {
namespace {

class GpuSweep : public testing::Test {
 protected:
  void SetUp() override { SKIP_IF(missing_gpu()); }
};

TEST_F(GpuSweep, ReproducesTheRecordedSweepsToTheLastDigit) {
  SKIP_IF(missing_public_data());
  const auto rows = csv_rows(public_data("h100/sweeps.csv"));
  for (const std::string mode : {"default", "fast-math"}) {
    Words functions;
    for (const auto& row : rows) {
      if (row[1] == mode) {
        functions.push_back(row[0]);
      }
    }
    const auto record = run_json("sweep -t cuda:" + mode, functions).record;
    if (record.at("environment").at("capability") != "9.0" ||
        record.at("environment").at("toolkit") != "NVRTC 13.0.88") {
      GTEST_SKIP()
          << "Skipped because the recording is of compute capability 9.0 with CUDA 13.0.88";
    }
    for (const auto& row : rows) {
      if (row[1] == mode) {
        const auto& result = result_for(record, "cuda:" + mode, row[0] + " f32");
        EXPECT_EQ(result.at("bit_sum"), row[6]) << row[0];
        EXPECT_TRUE(row[5].empty() || result.at("misrounded").dump() == row[5]) << row[0];
        EXPECT_TRUE(row[2].empty() ||
                    fmt::format("{:.6f}", result.at("max_ulp_error").get<double>()) == row[2])
            << row[0];
      }
    }
  }
}

TEST_F(GpuSweep, FilterGivesMpfrsFiguresWhateverTheFlagsOfTheCodeUnderTest) {
  for (const auto& [function, place] : {std::pair("exp", -87.3365F),
                                        {"log", 0x1p-126F},
                                        {"tan", -3e7F},
                                        {"lgamma", -2.457F},
                                        {"j1", -3e7F},
                                        {"y0", 32.0F},
                                        {"y1", 10.2F},
                                        {"cyl_bessel_i1", 0x1p-125F},
                                        {"cospi", 0x1p24F}}) {
    expect_filter_to_agree_with_mpfr(
        fmt::format("sweep -t cuda:fast-math {} {}", function, range_around(place, 6000)));
  }
}

TEST_F(GpuSweep, OneWrongResultAmongAllInputsIsFound) {
  const Scratch scratch;
  const auto source = scratch.write("planted.c", R"(
    #include <math.h>
    float f(float x) { return x == 0x1.579bdep0f ? expf(x) * 1.000001f : expf(x); })");
  const auto finished = run_json("sweep -t cuda --function f --against exp", {"--source", source});
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.record.at("results")[0].at("worst").at("inputs")[0], "0x3fabcdef");
}

TEST_F(GpuSweep, PairsOfHalvesGiveMpfrsFigures) { expect_halves_to_agree_with_mpfr("cuda"); }

TEST_F(GpuSweep, PairsOfBfloat16GiveMpfrsFiguresWhereTheyAreFlushed) {
  for (const char* words :
       {"div --range 0:1e-39", "add --range 1:1.01", "mul --range 3e38:3.1e38"}) {
    expect_filter_to_agree_with_mpfr(
        fmt::format("sweep -t cuda:fast-math --format bf16 {}", words));
  }
}

TEST_F(GpuSweep, DirectedRoundingsGiveMpfrsFigures) { expect_roundings_to_agree_with_mpfr("cuda"); }

TEST_F(GpuSweep, ConversionsAndFunctionsOfHalvesGiveMpfrsFigures) {
  expect_conversions_to_agree_with_mpfr("cuda");
  expect_filter_to_agree_with_mpfr("sweep -t cuda --format f16 hexp hsin hrsqrt htanh_approx");
  expect_filter_to_agree_with_mpfr("sweep -t cuda --format bf16 hlog hrcp hfloor");
}

TEST_F(GpuSweep, ExpressionsGiveMpfrsFigures) { expect_expressions_to_agree_with_mpfr("cuda"); }

TEST_F(GpuSweep, LargeBlocksOfPairsGiveMpfrsFigures) {
  for (const char* target : {"cuda", "cuda:approx-div", "cuda:fast-math"}) {
    expect_large_blocks_to_agree_with_mpfr(target);
  }
}

TEST_F(GpuSweep, EachFastPathFindsOneWrongResult) { expect_planted_results_to_be_found("cuda"); }

TEST_F(GpuSweep, TwoTargetsAreComparedAsOnTheHost) {
  for (const char* words :
       {"exp --range 1:1.1", "log --range=-1e-39:1e-39", "div --format f16 --range 0:1e-6",
        "to_i32 --range=-1e-41:1e-41", "div --exhaustive --range 1:1.0001 --range b=3:3.0001"}) {
    expect_filter_to_agree_with_mpfr(fmt::format("sweep -t cuda -t cuda:fast-math {}", words));
  }
}

TEST_F(GpuSweep, SearchNearsThePublishedWorstCaseOfLog) {
  const auto result =
      run_json("sweep log -t cuda --format f64 --cases 200000000000").record.at("results")[0];
  // Gladman et al. give 0.564.
  EXPECT_NEAR(result.at("max_ulp_error").get<double>(), 0.564, 0.005);
}

}  // namespace
}  // namespace ulpscope::test
