#include "tests/audit/audit_harness.h"

// What a first audit of real code runs into.
namespace ulpscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class AuditPitfalls : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_program("clang++"));
    SKIP_IF(missing_x86_feature("fma"));
  }

  Finished at_one(const std::string& source) const {
    return audit(scratch_.write("f.cu", source), "-t gcc -t gcc:fma --function f --at x=1");
  }

  Scratch scratch_;
};

TEST_F(AuditPitfalls, AConstantThatOnlyTheHostWouldSetNeedsAValue) {
  EXPECT_TRUE(
      is_refused(at_one("__constant__ float k[2];\nfloat f(float x) { return x * k[1] + 1; }"),
                 "the global k is still 0"));
  EXPECT_EQ(at_one("__constant__ float k[2] = {2, 0};\nconst float zeros[2] = {};\nfloat t[2];\n"
                   "float f(float x) { t[0] = x; return k[1] + zeros[int(x)] + t[1]; }")
                .status,
            0);
}

TEST_F(AuditPitfalls, CudasVectorsBuildOnACpuAndInTheReproducer) {
  const auto file = scratch_.write("f.cu", R"(#include <cuda_runtime.h>
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float f(float x, float y) { return dot(make_float3(x, y, 0), make_float3(x, -y, 0)); })");
  const auto bug = scratch_.path("bug.cpp");
  const auto finished =
      audit(file, "-t gcc -t gcc:fma --function f --at x=1.1,y=1.1", {"--reproducer", bug});
  EXPECT_EQ(causes_in(finished.record), Names{"contraction"});
  EXPECT_EQ(finished.record.at("witnesses").at(0).at("exact"), "0x00000000");
  const auto built = run_to_completion({"g++", "-fsyntax-only", bug}, std::chrono::seconds(120));
  EXPECT_EQ(built.failure, "") << built.output;
}

TEST_F(AuditPitfalls, AKernelIsOfferedAndItsLaunchIsAskedFor) {
  SKIP_IF(missing_nvrtc());
  const std::string file = "examples/guide/pair.cu";
  EXPECT_TRUE(is_refused(audit(file, "--function tabulate"), "say how your program launches it"));
  EXPECT_THAT(audit(file, "").err, testing::AllOf(HasSubstr("force"), HasSubstr("tabulate")));
}

TEST_F(AuditPitfalls, OneValueFixesAParameterAndAToleranceHasItsOwnColumn) {
  const auto file =
      scratch_.write("f.c", "float f(float a, float b, float c) { return a * b + c; }");
  const std::string options = "-t gcc -t gcc:fma --range 1:2 --range c=";
  EXPECT_EQ(audit(file, options + "0").status, 0);
  const auto finished = audit(file, options + "1 --max-ulp 1");
  EXPECT_THAT(finished.err, HasSubstr("c = 1.\n"));
  EXPECT_THAT(finished.err, HasSubstr("That differ  Beyond 1 ULP"));
}

TEST_F(AuditPitfalls, ALoneSurvivorIsNoComparison) {
  const auto file =
      scratch_.write("f.c", "#ifdef BROKEN\n#error\n#endif\nfloat f(float x) { return x; }");
  const auto finished = audit(file, "-t gcc -t gcc:-DBROKEN --at x=1");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err,
              HasSubstr("Building or running f failed on gcc:-DBROKEN. Nothing was compared"));
}

TEST_F(AuditPitfalls, ADifferenceFromCudasOwnFunctionIsLaidAtThatCall) {
  SKIP_IF(missing_nvrtc());
  for (const auto& [call, name, kind] : {std::tuple("rsqrtf(x)", "rsqrt", "math-library"),
                                         {"__expf(x)", "__expf", "approximation"},
                                         {"__fdividef(x, 1 + x)", "__fdividef", "approximation"}}) {
    const auto file = scratch_.write(
        "f.cu", std::string("__device__ float f(float x) { return 3 * ") + call + "; }");
    const auto record = audit(file, "-t gcc -t sm_90 --range 1:4").record;
    EXPECT_THAT(causes_in(record), testing::Contains(kind)) << call;
    for (const auto& witness : record.at("witnesses")) {
      EXPECT_EQ(witness.at("explanations").at(0).at("call"), name);
      EXPECT_LT(witness.at("results").at(0).at("ulp_error"), 3);
    }
  }
}

TEST_F(AuditPitfalls, FlagsCopiedFromNvccAreTakenOrNamed) {
  SKIP_IF(missing_nvrtc());
  const auto with = [](const std::string& flags) {
    return run_json("audit --expr a*b-c --at a=1.1,b=1.1,c=1.21 -t gcc -t", {"sm_90:" + flags});
  };
  EXPECT_EQ(with("-O3 -fmad=false").status, 0);
  EXPECT_EQ(causes_in(with("-O3").record), Names{"contraction"});
  EXPECT_TRUE(is_refused(with("-arch=sm_90"), "leave out -arch=sm_90"));
}

}  // namespace
}  // namespace ulpscope::test
