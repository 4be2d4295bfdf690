#include <fmt/core.h>

#include "tests/routine/routine_harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;
using KernelLaunch = RoutineTest;

const std::string squares =
    "__global__ void squares(const float* x, float* y, int n) {\n"
    "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) y[i] = x[i] * x[i] - "
    "1;\n}";

TEST_F(KernelLaunch, IsChosenToCoverTheArraysWhereTheKernelAllows) {
  const auto finished = audit_source(squares, "--range n=1000");
  EXPECT_EQ(verdict_of(finished), "rounding");
  EXPECT_EQ(routine_of(finished).at("grid"), "9");
  EXPECT_EQ(finished.record.at("witnesses").at(0).at("results").at(0).at("outputs").at("y").size(),
            1000);
  EXPECT_EQ(finished.record.at("fixes").at(0).at("complete"), true);
}

TEST_F(KernelLaunch, IsAskedForWhereItMatters) {
  for (const char* body :
       {"y[blockIdx.x * blockDim.x + threadIdx.x] = 1;",
        "y[threadIdx.x] = __shfl_xor_sync(~0u, y[threadIdx.x], 1);",
        "int i = blockIdx.x * 256 + threadIdx.x; if (i < 1000) y[i] *= 2;",
        "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < 1000) y[i] = threadIdx.x;"}) {
    EXPECT_TRUE(
        is_refused(audit_source(fmt::format("__global__ void k(float* y) {{ {} }}", body), ""),
                   "as in --grid 4 --block 256"))
        << body;
  }
}

TEST_F(KernelLaunch, HasAsMuchSharedMemoryAsItUsesUnlessThatIsGiven) {
  const std::string source =
      "__global__ void k(float* y) { extern __shared__ float s[]; s[threadIdx.x] = 2; "
      "__syncthreads(); y[threadIdx.x] = s[0]; }";
  EXPECT_EQ(routine_of(audit_source(source, "--grid 1 --block 64")).at("shared_bytes"), 256);
  EXPECT_THAT(finding_of(audit_source(source, "--grid 1 --block 64 --shared 128")).at("text"),
              HasSubstr("writes at byte 128 of s, which has 128 bytes"));
}

TEST_F(KernelLaunch, TakesMembersAndVariablesByName) {
  const auto finished = audit_source(
      "struct Body { float x; double v; };\nstruct Step { float dt; };\n__constant__ float drag;\n"
      "__global__ void k(Body* body, Step p) { body[threadIdx.x].x += body[threadIdx.x].v * p.dt - "
      "drag; }",
      "--grid 1 --block 2 --at body.x=[1,2],body.v=[4,8],p.dt=0.5,drag=1");
  ASSERT_EQ(verdict_of(finished), "same-bits");
  EXPECT_EQ(finished.record.at("witnesses").at(0).at("results").at(1).at("outputs").at("body.x"),
            (Json{"0x40000000", "0x40a00000"}));
}

TEST_F(KernelLaunch, OfAWitnessIsMadeAgainByItsCommand) {
  const auto first = audit_source(squares, "--range n=20").record.at("witnesses").at(0);
  auto words = split(first.at("replay").get<std::string>(), " '");
  words.erase(words.begin());
  const auto again = run_json("", words).record.at("witnesses").at(0);
  EXPECT_EQ(again.at("results").at(1).at("outputs"), first.at("results").at(1).at("outputs"));
}

TEST_F(KernelLaunch, FromAFileIsJudgedInASampleThatHoldsTheLargestDifference) {
  constexpr int count = 300000;
  std::string table = "X\n";
  for (int row = 0; row < count; ++row) {
    table += row == 123456 ? "77\n" : fmt::format("0.{}\n", row);
  }
  const auto words = "--function squares --against cpu --inputs " + scratch_.write("x.csv", table);
  const auto with = [&](const char* formula) {
    return audit_source(squares + fmt::format("\nvoid cpu(const float* x, float* y, int n) {{ for "
                                              "(int i = 0; i < n; ++i) y[i] = {}; }}",
                                              formula),
                        words);
  };
  const auto right = with("(x[i] - 1) * (x[i] + 1)");
  ASSERT_EQ(verdict_of(right), "rounding");
  EXPECT_EQ(routine_of(right).at("sampled"), true);
  EXPECT_EQ(routine_of(right).at("comparisons").at(1).at("values"), count);
  EXPECT_EQ(finding_of(with("fminf(x[i], 50) * x[i] - 1")).at("elements"), Json{"y[123456]"});
}

TEST_F(KernelLaunch, OfTwoSourcesThatMacrosChooseIsHeldToOneFormula) {
  const auto finished = audit_source("__global__ void k(float* y) { y[threadIdx.x] *= SCALE; }",
                                     "--grid 1 --block 4 -t gcc:-DSCALE=2 -t sm_90:-DSCALE=3");
  EXPECT_EQ(verdict_of(finished), "different-formula");
  EXPECT_EQ(finished.record.at("witnesses").at(0).at("explanations").at(0).at("macros"),
            Json{"SCALE"});
}

TEST_F(KernelLaunch, SeesAHeaderThatHasChanged) {
  const std::string source = "#include \"scale.h\"\n__global__ void k(float* y) { *y *= scale; }";
  for (const auto& [scale, result] : {std::pair("2", "0x40000000"), {"4", "0x40800000"}}) {
    scratch_.write("scale.h", fmt::format("constexpr float scale = {};\n", scale));
    EXPECT_EQ(
        got(audit_source(source, "--grid 1 --block 1 --at y=[1]").record.at("witnesses").at(0),
            "sm_90"),
        result);
  }
}

TEST_F(KernelLaunch, ThatCannotBeIsRefusedByName) {
  const auto refusal = [&](const std::string& words) {
    return audit_source(squares + "\nvoid cpu(const float* in, float* y) { *y = *in; }",
                        "--function squares " + words);
  };
  EXPECT_TRUE(is_refused(refusal("--grid 0"), "--grid 0: write one to three whole numbers"));
  EXPECT_TRUE(is_refused(refusal("--block 2048"), "from 1 to 1,024 threads"));
  EXPECT_TRUE(
      is_refused(refusal("--range m=1"), "there is no parameter 'm'; the parameters are x, y, n"));
  EXPECT_TRUE(is_refused(refusal("--at n=2"), "x is read and has no value"));
  EXPECT_TRUE(is_refused(refusal("--against nothing"), "defines no function or kernel 'nothing'"));
  EXPECT_TRUE(is_refused(refusal("--against cpu --range n=1"), "as in --pair x=THEIRS"));
  EXPECT_TRUE(is_refused(refusal("--against cpu --pair x=z"), "cpu has no 'z'"));
  EXPECT_TRUE(is_refused(
      audit_source(
          "__global__ void k(float* y, cudaTextureObject_t t) { *y = tex1Dfetch<float>(t, 0); }",
          "--grid 1 --block 1"),
      "the model cannot run PTX's tex."));
  EXPECT_TRUE(
      is_refused(audit_source("__global__ void k(float** y) { **y = 1; }", "--grid 1 --block 1"),
                 "y is or holds a 'float*'"));
  EXPECT_TRUE(is_refused(
      audit_source("__global__ void k(float* y) { *y = erfinvf(*y); }", "--grid 1 --block 1"),
      "uses erfinv, which a CPU does not have"));
}

TEST_F(KernelLaunch, IsSavedAndShownAgainByReport) {
  const auto record = scratch_.path("record.json");
  const auto file =
      scratch_.write("race.cu", "__global__ void k(float* y) { *y = threadIdx.x; }\n");
  const auto first = run({"audit", file, "--grid", "1", "--block", "2", "-t", "gcc", "-t", "sm_90",
                          "--json", record, "--junit", scratch_.path("junit.xml")});
  const auto again = run({"report", record});
  EXPECT_EQ(first.status, 1);
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.out, testing::StartsWith("There is a data race in k."));
  EXPECT_THAT(read_file(scratch_.path("junit.xml")), HasSubstr("<failure"));
}

}  // namespace
}  // namespace ulpscope::test
