#include <fmt/core.h>

#include "support/text.h"
#include "tests/audit/audit_harness.h"

// What a target cannot compute as the user's own build would is refused, and not imitated.
namespace ulpscope::test {
namespace {

class UserCode : public testing::Test {
 protected:
  void SetUp() override { SKIP_IF(missing_nvrtc()); }

  Finished sweep(const std::string& source, const std::string& options,
                 const std::string& file = "f.cu") const {
    return run_json("sweep --function f --against sin --range 1:1.001 --max-ulp 4 " + options,
                    {"--source", scratch_.write(file, source)});
  }

  Scratch scratch_;
};

TEST_F(UserCode, PowOfAnIntegerAndMixedArgumentsAreComputedInDouble) {
  const auto file = scratch_.write(
      "f.cpp", "#include <cmath>\nfloat f(float r) { return fmax(std::pow(r, 12), 1.0); }");
  const auto finished = audit(file, "-t gcc -t sm_90 --at r=1.7 --at r=2.9 --at r=0.6");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(UserCode, ASourceThatTakesOneOfCudasNamesKeepsItsOwnMeaning) {
  const std::string own = R"(#include <math.h>
typedef struct { float x; } float3;
static float rsqrtf(float x) { return x + 1; }
)";
  const std::string overload = R"(struct Dual { float v; Dual(float x) : v(x + 1) {} };
float sqrt(Dual x) { return x.v; }
)";
  const std::string function = "float f(float x) { float3 v = {x}; return rsqrtf(sqrt(v.x)); }";
  for (const auto& file : {scratch_.write("f.c", own + function),
                           scratch_.write("f.cpp", own + overload + function)}) {
    const auto finished = audit(file, "-t gcc -t sm_90 --function f --at x=9");
    ASSERT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(got(finished.record.at("witnesses").at(0), "sm_90"), "0x40800000");
  }
}

TEST_F(UserCode, ADefinitionThatNvccWouldIgnoreIsRefused) {
  EXPECT_TRUE(is_refused(sweep("__device__ float cosf(float x) { return x; }\n"
                               "__device__ float f(float x) { return cosf(x); }",
                               "-t sm_90"),
                         "defines cosf"));
}

TEST_F(UserCode, AFunctionThatSeesTheLaunchIsRefusedByName) {
  for (const auto& [statement, name] :
       {std::pair("x += threadIdx.x", "threadIdx"),
        {"x += HIDDEN.y", "blockDim"},
        {"x = helper(x)", "gridDim"},
        {R"(int n; asm("mov.u32 %0, %%laneid;" : "=r"(n)); x += n)", "%laneid"},
        {"x += __shfl_down_sync(~0U, x, 1)", "shuffle"},
        {"__shared__ volatile float tile; tile = x; x = tile", "shared memory"}}) {
    const auto source =
        "#define HIDDEN blockDim\n"
        "__device__ __noinline__ float helper(float x) { return x * gridDim.x; }\n"
        "__device__ float f(float x) { " +
        std::string(statement) + "; return sinf(x); }";
    EXPECT_TRUE(is_refused(sweep(source, "-t sm_90"), name));
  }
}

TEST_F(UserCode, AKernelBesideTheFunctionDoesNoHarm) {
  const auto finished = sweep(
      "__device__ float f(float x) { const int threadIdx = 0; return sinf(x + threadIdx); }\n"
      "__device__ float unused(float x) { long double wide = x; return wide / 3; }\n"
      "__global__ void kernel(float* x) { x[threadIdx.x] = f(x[blockIdx.x]); __syncthreads(); }",
      "-t sm_90");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(UserCode, AuditRefusesTheBodyOfAKernel) {
  const auto file =
      scratch_.write("f.cu", "__device__ float f(float x) { return x + threadIdx.x; }");
  EXPECT_TRUE(
      is_refused(audit(file, "-t sm_90 -t sm_90:fast-math --at x=1"), "outside any launch"));
}

TEST_F(UserCode, LongDoubleIsNotMeasuredAsDoubleUnlessAskedFor) {
  const std::string source =
      "float f(float x) { long double wide = x; return sin(double(wide / 3 * 3)); }";
  EXPECT_TRUE(is_refused(sweep(source, "-t sm_90"), "uses long double"));
  EXPECT_EQ(sweep(source, "-t sm_90:-diag-suppress=20208").status, 0);
  EXPECT_EQ(sweep("float f(float x) { return sinf(x * (float)1.0L); }", "-t sm_90").status, 0);
}

TEST_F(UserCode, TheHostHasNoStandInForAnIntrinsic) {
  const std::string source =
      "__device__ float f(float x) { return __sinf(x); }\n"
      "__device__ float g(float x) { return __expf(x); }";
  EXPECT_TRUE(is_refused(sweep(source, "-t host"), "calls __sinf, which only an NVIDIA GPU has"));
  const auto explained = run({"explain", "sin(x)", "x=3.1", "-t", "host", "--function", "f",
                              "--source", scratch_.write("f.cu", source)});
  EXPECT_TRUE(is_refused(explained, "calls __sinf"));
  EXPECT_EQ(sweep("float g(float x) { return __expf(x); }\nfloat f(float x) { return sinf(x); }",
                  "-t host")
                .status,
            0);
}

TEST_F(UserCode, TheHostsIntrinsicsGiveAGpusBits) {
  SKIP_IF(missing_program("clang++"));
  auto calls = split(
      "min(a,b) max(a,b) min(b,a) max(b,a) min(x,y) max(x,y) min(a,y) max(x,b) min(i,3) max(i,3U) "
      "min(n,3ULL) max(short(i),'a') __saturatef(a) __double2hiint(x) __double2loint(x) "
      "__hiloint2double(i,~i) __int2double_rn(i) __uint2double_rn(i)");
  for (const char* call :
       {"fadd_{}(a,b)",      "fsub_{}(a,b)",    "fmul_{}(a,b)",       "fdiv_{}(a,b)",
        "frcp_{}(a)",        "fsqrt_{}(a)",     "fmaf_{}(a,b,a)",     "dadd_{}(x,y)",
        "dsub_{}(x,y)",      "dmul_{}(x,y)",    "ddiv_{}(x,y)",       "drcp_{}(x)",
        "dsqrt_{}(x)",       "fma_{}(x,y,x)",   "double2float_{}(x)", "float2int_{}(a)",
        "float2uint_{}(a)",  "float2ll_{}(a)",  "float2ull_{}(a)",    "double2int_{}(x)",
        "double2uint_{}(x)", "double2ll_{}(x)", "double2ull_{}(x)",   "int2float_{}(i)",
        "uint2float_{}(i)",  "ll2float_{}(n)",  "ull2float_{}(n)",    "ll2double_{}(n)",
        "ull2double_{}(n)"}) {
    for (const char* mode : {"rn", "rz", "ru", "rd"}) {
      calls.push_back("__" + fmt::format(fmt::runtime(call), mode));
    }
  }
  std::string source = R"(template <class T> __device__ long long bits(T v) { return v + sizeof v; }
__device__ long long bits(float v) { return v != v ? 1 : __float_as_int(v); }
__device__ long long bits(double v) { return v != v ? 2 : __double_as_longlong(v); }
__device__ void f(double x, double y, long long* out) {
  const float a = x, b = y;
  const long long n = x != x ? 0 : __double_as_longlong(x) / 3;
  const int i = n >> 31;
)";
  for (const auto& call : calls) {
    source += "  *out++ = bits(" + call + ");\n";
  }
  Words points;
  for (const auto& point : split("0,y=-0 -0,y=0 nan,y=1 1,y=nan 0.1,y=3e-9 -2.5,y=0.7 3.5,y=-3.5 "
                                 "-0.3,y=7 2147483648,y=3 -2147483649,y=1e30 4294967296,y=0.1 "
                                 "0x1p63,y=3 0x1p64,y=1e-40 -1e30,y=1e30 inf,y=1 1e-40,y=0.3")) {
    points.insert(points.end(), {"--at", "x=" + point});
  }
  const auto finished = audit(
      scratch_.write("f.cu", source + "}\n"),
      fmt::format("-t sm_90 -t gcc -t clang -t gcc:fma --function f --length out={}", calls.size()),
      points);
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(UserCode, TheHostKeepsASourcesOwnMinAndIntrinsics) {
  for (const auto& [file, own] :
       {std::pair("f.cu", "float min(float a, float) { return a; }\n#define X min(x, 0.0)"),
        {"f.cu", "template <class T> T max(T a, T) { return a; }\n#define X max(x, 9.0F)"},
        {"f.cu", "float __saturatef(float a) { return a; }\n#define X __saturatef(x)"},
        {"f.c", "const float max = 1;\n#define X x * max"}}) {
    const auto finished =
        sweep(own + std::string("\nfloat f(float x) { return sinf(X); }"), "-t host", file);
    EXPECT_EQ(finished.status, 0) << own << finished.err;
  }
}

TEST_F(UserCode, AHeaderThatTheFunctionDoesNotUseDoesNoHarm) {
  const auto finished =
      sweep("#include <complex>\nfloat f(float x) { return sinf(x); }", "-t sm_90");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(UserCode, AFunctionOfAnotherFormatIsNotConverted) {
  const std::string source = "double f(double x) { return sinf(x); }";
  for (const std::string target : {"host", "sm_90"}) {
    EXPECT_TRUE(is_refused(sweep(source, "-t " + target, "f.c"), "must return float")) << target;
  }
}

}  // namespace
}  // namespace ulpscope::test
