#include <gmock/gmock.h>

#include "device/cuda/cuda_kernels.h"
#include "device/cuda/nvrtc.h"
#include "device/cuda/user_code.h"
#include "device/same_math.h"
#include "src/commands/sweep/plan.h"
#include "tests/audit/audit_harness.h"
#include "tests/bisect/project.h"
#include "tests/routine/routine_harness.h"
#include "tests/usual_report.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

/// The operations in which the two targets of a run of check differ.
Names unlike_on(const std::string& first, const std::string& second) {
  const auto finished =
      run_json("check --op library,intrinsic --format f32,f64", {"-t", first, "-t", second});
  EXPECT_EQ(finished.status, 0) << finished.err;
  Names unlike;
  int compared = 0;
  for (const auto& pair : finished.record.at("agreement")) {
    const std::string name = pair.at("op");
    compared += same_math::covers(name) ? 1 : 0;
    // A division may give any NaN.
    if (pair.at("identical") != pair.at("cases") && name != "__fdividef" &&
        (same_math::covers(name) || name == "j0")) {
      unlike.insert(name);
    }
  }
  EXPECT_GE(compared, 2 * 31 + 10);
  return unlike;
}

TEST(SameMathMode, GivesTheCpuAndTheModelTheSameBitsOnlyInTheFunctionsThatItCovers) {
  SKIP_IF(missing_nvrtc());
  EXPECT_EQ(unlike_on("gcc:same-math", "sm_90:same-math"), Names{"j0"});
}

TEST(SameMathGpu, GivesTheCpusBits) {
  SKIP_IF(missing_gpu());
  EXPECT_EQ(unlike_on("gcc:same-math", "cuda:same-math"), Names{"j0"});
}

TEST(SameMathGpu, MisroundsNoInputEvenUnderFastMath) {
  SKIP_IF(missing_gpu());
  const auto finished = run_json("sweep exp -t cuda:same-math -t cuda:same-math+fast-math");
  EXPECT_EQ(finished.status, 0) << finished.err;
  for (const auto& result : finished.record.at("results")) {
    EXPECT_EQ(result.at("bound_verdict"), "holds");
    EXPECT_LE(result.at("max_ulp_error"), 0.5);
  }
}

TEST(SameMathMode, LeavesTheJudgesOfAGpuCudasOwnFunctions) {
  SKIP_IF(missing_nvrtc());
  const Scratch scratch;
  sweep::Options options;
  options.request.source = scratch.write("mine.c", "float mine(float x) { return x; }\n");
  options.request.function = "mine";
  options.against = "lgamma";
  const auto plan = plan_sweep(options);
  const auto kernel = plan.kernel_for(plan.subjects[0], true);
  auto flags = nvrtc::options_for(90, {same_math::flag}, nvrtc::Product::ptx);
  std::ranges::move(options_for_user_code(kernel, 90, {same_math::flag}), back_inserter(flags));
  auto sources = cuda_sources({kernel});
  // As PTX declares a function, after its result.
  const auto calls_ours = [&] {
    return nvrtc::compile(sources, flags, nvrtc::Product::ptx).find(") _ZN8ulpscope4same") !=
           std::string::npos;
  };
  EXPECT_FALSE(calls_ours());
  std::ranges::find(sources, "kernel_list.inc", &SourceFile::name)
      ->text.insert(0, "#undef ULPSCOPE_USE_SAME_MATH\n");
  EXPECT_TRUE(calls_ours());
}

TEST(SameMathMode, AResultThatIsOneStepOffIsAFinding) {
  const Scratch scratch;
  const auto sweep_with = [&](const std::string& fault) {
    const auto file = scratch.write(
        "mine.c", "#include <math.h>\nfloat mine(float x) { return " + fault + "tanhf(x); }\n");
    return run_json("sweep --function mine --against tanh --range 1:1.01 -t gcc:same-math",
                    {"--source", file});
  };
  EXPECT_EQ(sweep_with("").status, 0);
  const auto planted = sweep_with("x == 1.005f ? nextafterf(tanhf(x), 2) : ");
  EXPECT_EQ(planted.status, 1);
  EXPECT_EQ(planted.record.at("results").at(0).at("bound_verdict"), "exceeded");
}

TEST(SameMathMode, IsRefusedWhereItHasNoEffect) {
  const auto check_on = [](const std::string& target) {
    return run({"check", "--op", "add", "--format", "f32", "-t", target});
  };
  const Scratch scratch;
  const auto other = scratch.write("other.cpp", "extern \"C\" float sinf(float x) { return x; }\n");
  EXPECT_TRUE(is_refused(check_on("gcc:same-math " + other), "do not give the bits of same-math"));
  EXPECT_TRUE(is_refused(check_on("sm_61:same-math"), "no same-math mode"));
  SKIP_IF(missing_nvrtc());
  EXPECT_TRUE(is_refused(check_on("sm_90:same-math -UULPSCOPE_USE_SAME_MATH"),
                         "do not give the bits of same-math"));
}

TEST(SameMathMode, StopsFusingUnlessThatIsAskedFor) {
  SKIP_IF(missing_nvrtc());
  const auto record =
      run_json("check --op mul_add --format f32 -t sm_90:same-math -t sm_90:same-math+fma").record;
  EXPECT_EQ(kinds_in(result_for(record, "sm_90:same-math", "mul_add f32")).count("contraction"), 0);
  EXPECT_EQ(kinds_in(result_for(record, "sm_90:same-math+fma", "mul_add f32")).count("contraction"),
            1);
}

void expect_mended_by_same_math(const Finished& finished) {
  ASSERT_EQ(finished.status, 1) << finished.err;
  const auto& fix = finished.record.at("fixes").at(0);
  EXPECT_EQ(fix.at("complete"), true);
  EXPECT_LT(fix.at("identical_before"), fix.at("cases"));
  ASSERT_EQ(fix.at("changes").size(), 2);
  for (const auto& change : fix.at("changes")) {
    EXPECT_EQ(change.at("add").at(0), same_math::flag);
  }
  EXPECT_THAT(finished.err, HasSubstr("--libs ulpscope-same-math-cuda"));
}

class SameMathAudit : public RoutineTest {
 protected:
  void expect_calls_by_name_understood_on(const std::string& gpu) {
    const std::string source =
        "#include <ulpscope/same_math.h>\n"
        "__host__ __device__ float f(float x) { return x * ulpscope::same::exp(-x) + 1; }\n"
        "__global__ void k(float* y, const float* x) { y[threadIdx.x] = f(x[threadIdx.x]); }";
    const auto headers = "-I " + std::filesystem::absolute("include").string();
    const auto kernel = headers + " --function k --grid 1 --block 32 --range x=1:2 -t gcc -t ";
    const auto fused = audit_source(source, kernel + gpu);
    EXPECT_EQ(verdict_of(fused), "rounding");
    const auto& witness = fused.record.at("witnesses").at(0);
    EXPECT_LT(witness.at("results").at(0).at("ulp_error"), 2);
    EXPECT_THAT(witness.dump(), testing::Not(HasSubstr("math-library")));
    EXPECT_EQ(audit_source(source, kernel + gpu + ":no-fma").status, 0);
    EXPECT_EQ(audit_source(source, headers + " --function f -t gcc -t " + gpu + ":no-fma").status,
              0);
  }

  void expect_a_kernel_mended_on(const std::string& gpu) const {
    const std::string source =
        "__global__ void price(float* y, const float* x) { int i = threadIdx.x;\n"
        "y[i] = __fdividef(__expf(x[i]) * 3 + sinpif(0), rsqrtf(x[i])) * x[i] + __logf(x[i]); }";
    const std::string launch = "--grid 1 --block 32 --range x=1:9 ";
    auto without_sinpi = source;
    without_sinpi.erase(source.find(" + sinpif(0)"), 12);
    expect_mended_by_same_math(audit_source(without_sinpi, launch + "-t gcc -t " + gpu));
    EXPECT_EQ(
        verdict_of(audit_source(source, launch + "-t gcc:same-math -t " + gpu + ":same-math")),
        "same-bits");
  }
};

TEST_F(SameMathAudit, MendsAFunctionAndMeasuresTheCost) {
  const auto finished =
      audit("examples/guide/pair.cu", "--function force<float> --range r=2:6 -t gcc -t sm_90");
  expect_mended_by_same_math(finished);
  const auto& changes = finished.record.at("fixes").at(0).at("changes");
  EXPECT_GT(changes.at(0).at("after").at("nanoseconds"), 0);
  EXPECT_THAT(join(split(finished.err, " \n"), " "),
              HasSubstr("cost on sm_90 could not be measured"));
  answer_in(finished.err);
}

TEST_F(SameMathAudit, IsNotOfferedForAFunctionThatItLacks) {
  const auto file =
      scratch_.write("bessel.c", "#include <math.h>\ndouble f(double x) { return j0(x); }\n");
  const auto finished = audit(file, "--range x=1:2 -t gcc -t sm_90");
  EXPECT_EQ(finished.record.at("fixes").at(0).at("changes"), Json::array());
  EXPECT_EQ(audit(file, "--range x=1:2 -t gcc:same-math -t sm_90:same-math").status, 1);
}

TEST_F(SameMathAudit, TakesCudasOwnFunctionsOnACpuToo) {
  const auto file = scratch_.write("own.cu",
                                   "#ifdef __CUDA_ARCH__\n#define ON_GPU\n#endif\n"
                                   "__device__ double f(float x, int n) { return pow(x, n) + "
                                   "rsqrt(x) + sinpi(x) + __expf(x); }");
  EXPECT_EQ(audit(file, "--range x=1:2,n=1:5 -t gcc:same-math -t sm_90:same-math").status, 0);
}

TEST_F(SameMathAudit, CallsByNameHaveTheirExactValuesAndAreNotBlamed) {
  expect_calls_by_name_understood_on("sm_90");
}

TEST_F(SameMathAudit, CallsByNameAreNotBlamedOnTheGpu) {
  SKIP_IF(missing_gpu());
  expect_calls_by_name_understood_on("cuda");
}

TEST_F(SameMathAudit, APlainCallBesideOneByNameIsBlamed) {
  const auto finished = audit_source(
      "#include <ulpscope/same_math.h>\n__global__ void k(float* y, const float* x) {\n"
      "float a = x[threadIdx.x]; y[threadIdx.x] = ulpscope::same::exp(-a) * expf(a * 0.75f); }",
      "-I " + std::filesystem::absolute("include").string() +
          " --grid 1 --block 32 --range x=1:2 -t gcc -t sm_90");
  EXPECT_THAT(finished.record.at("witnesses").at(0).dump(), HasSubstr("math-library"));
}

TEST_F(SameMathAudit, AKernelsOwnExpMadeOfBitsGetsNoExactValue) {
  const auto finished = audit_source(
      "__global__ void k(float* y, const float* x) { float a = x[threadIdx.x];\n"
      "float t = a + 12582912.0f, r = a - (t - 12582912.0f);\n"
      "y[threadIdx.x] = __int_as_float(__float_as_int(1 + r * 0.7f) + (__float_as_int(t) << 23)); "
      "}",
      "--grid 1 --block 32 --range x=1:9 -t gcc -t sm_90");
  const auto& witness = finished.record.at("witnesses").at(0);
  EXPECT_TRUE(witness.value("exact", Json()).is_null());
  EXPECT_THAT(witness.at("notes").dump(), HasSubstr("relies-on-bits"));
  EXPECT_THAT(finished.err, testing::Not(HasSubstr("nearer")));
}

TEST_F(SameMathAudit, MendsAKernelWithIntrinsics) { expect_a_kernel_mended_on("sm_90"); }

TEST_F(SameMathAudit, MendsAKernelWithIntrinsicsOnTheGpu) {
  SKIP_IF(missing_gpu());
  expect_a_kernel_mended_on("cuda");
}

TEST_F(SameMathAudit, ReachesTheVectorRoutinesOfFortran) {
  SKIP_IF(missing_program("gfortran"));
  const auto file =
      scratch_.write("wave.f90", "subroutine f(n, x)\nreal(8) x(n)\nx = sin(x)\nend\n");
  const auto verdict_on = [&](const std::string& mode) {
    return verdict_of(run_json("audit --cases 20 --range n=64",
                               {file, "-t", "gcc:" + mode + "-O0", "-t", "gcc:" + mode + "-O3"}));
  };
  EXPECT_EQ(verdict_on(""), "rounding");
  EXPECT_EQ(verdict_on("same-math "), "same-bits");
}

class SameMathBisect : public Bisect {
 protected:
  SameMathBisect() {
    write("main.c",
          main_with(R"(for (int i = 0; i < 999; ++i) printf("%a\n", sinh(count * i / 99.));)"));
  }
};

TEST_F(SameMathBisect, ShowsThatAnotherLibraryIsToBlameAndMendsIt) {
  write("mine/mine.c",
        "double exp(double);\ndouble sinh(double x) { return (exp(x) - exp(-x)) / 2; }\n");
  by_hand("cc -shared -fPIC -fno-builtin mine/mine.c -lm -o " + scratch_.path("mine.so"));
  write("ulpscope.toml", "[targets.other]\nplatform = 'gcc'\nenvironment = ['LD_PRELOAD=" +
                             scratch_.path("mine.so") + "']\n");
  const auto finished = bisect({"-t", "gcc", "-t", "other"});
  EXPECT_EQ(culprits(finished), Names{"(link) math-library"});
  EXPECT_GT(finished.record.at("same_math").at("fixed_variant_seconds"), 0);
  EXPECT_THAT(finished.err, HasSubstr("--libs ulpscope-same-math)"));
}

TEST_F(SameMathBisect, AppliesTheModeToAWholeBuild) {
  EXPECT_EQ(culprits(bisect({"-t", "gcc", "-t", "gcc:same-math"})), Names{"(link) math-library"});
  SKIP_IF(missing_program("clang"));
  EXPECT_EQ(bisect({"-t", "gcc:same-math", "-t", "clang:same-math -O3 -mfma"}).status, 0);
}

TEST_F(SameMathBisect, OnAGpuTheModeGivesKernelsTheBitsOfTheHost) {
  SKIP_IF(missing_gpu());
  SKIP_IF(missing_program("nvcc"));
  write("k.cu", R"(#include <cstdio>
    template <float (*f)(float)> __global__ void wave(float* x) { x[threadIdx.x] = f(x[threadIdx.x]); }
    int main(int count, char**) {
      float* x; cudaMallocManaged(&x, 4096);
      for (int i = 0; i < 1024; ++i) x[i] = count * i / 99.f;
      wave<expf><<<1, 1024>>>(x); cudaDeviceSynchronize();
      for (int i = 0; i < 1024; ++i) printf("%a\n", x[i]);
      int unlike = 0;
      for (int i = 0; i < 1024; ++i) unlike += x[i] != expf(count * i / 99.f);
      return getenv("MUST_AGREE") && unlike; })");
  const std::string build = "nvcc -arch=native k.cu -o app";
  EXPECT_EQ(culprits(bisect({"--build", build, "-t", "cuda", "-t", "cuda:same-math"})).size(), 1);
  const auto both = bisect({"--build", build, "--run", "MUST_AGREE=1 ./app", "-t", "cuda:same-math",
                            "-t", "cuda:same-math -O3"});
  EXPECT_EQ(both.status, 0) << both.err;
}

TEST_F(SameMathBisect, DoesNotOfferItWhereAnotherCauseRemains) {
  write("main.c", main_with(R"(static float x[256]; float sum = 0;
for (int i = 0; i < 256; ++i) x[i] = sinf(i * count);
for (int i = 0; i < 256; ++i) sum += x[i];
for (int i = 0; i < 256; ++i) printf("%a %a\n", x[i], sum);)"));
  const auto finished = bisect({"-t", "gcc", "-t", "gcc:-O3 -ffast-math"});
  EXPECT_FALSE(finished.record.contains("same_math"));
  EXPECT_THAT(finished.record.at("notes").dump(), HasSubstr("same-math alone does not"));
}

}  // namespace
}  // namespace ulpscope::test
