#include <fmt/core.h>
#include <gmock/gmock.h>

#include "device/host/compiler.h"
#include "device/same_math.h"
#include "support/text.h"
#include "tests/harness.h"

// Plain programs, built with the flags of docs/same-math.md.
namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const Words of_one = split(
    "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 lgamma log log10 "
    "log1p log2 sin sinh tan tanh tgamma");
const Words of_two = split("atan2 hypot pow");

/// Lines such as ONE(exp) and TWO(pow), for a source that defines those macros.
std::string every_function() {
  std::string lines;
  for (const auto& [macro, names] : {std::pair{"ONE", of_one}, {"TWO", of_two}}) {
    for (const auto& name : names) {
      lines += fmt::format("{}({})\n", macro, name);
    }
  }
  return lines;
}

class SameMathLinked : public testing::Test {
 protected:
  /// What the shell's command prints in the scratch folder. It can use $FLAGS and $INCLUDE.
  std::string output_of(const std::string& command) const {
    const std::string include = std::filesystem::absolute("include");
    const auto done = run_to_completion(
        {"sh", "-c", "ln -sfn \"$INCLUDE\" include && " + command}, std::chrono::seconds(300),
        {"INCLUDE=" + include,
         "FLAGS=-ffp-contract=off -Iinclude -include ulpscope/use_same_math.h " +
             join(same_math::no_builtin_flags(), " ")},
        scratch_.path(""));
    EXPECT_EQ(done.failure, "") << command << '\n' << done.output;
    return done.output;
  }

  Scratch scratch_;
  const std::string library_ = scratch_.write("same.o", std::string(same_math::library_object()));
};

TEST_F(SameMathLinked, HasEveryNameThatGlibcHasForTheseFunctionsAndNoOther) {
  const auto names_in = [&](const std::string& files, const std::string& pattern) {
    const auto names = split(output_of(fmt::format(
        "nm --defined-only {} | sed 's/.* //; s/@.*//' | grep -xE '{}'", files, pattern)));
    return Names(names.begin(), names.end());
  };
  const auto stems = fmt::format("({}|{}|sincos)", join(of_one, "|"), join(of_two, "|"));
  const std::string glibc =
      "-D $(cc -print-file-name=libm.so.6) $(cc -print-file-name=libmvec.so.1)";
  SKIP_IF(missing_x86_feature("sse4_1"));
  const auto covered = names_in(
      glibc, "__gammaf?_r_finite|(__|_ZGV.*_)?" + stems + "(f|f32|f64|f32x)?(_r)?(_finite)?");
  const auto ours = names_in("same.o", ".*");
  EXPECT_GT(covered.size(), 200);
  EXPECT_THAT(covered, testing::IsSubsetOf(ours));
  for (const auto& name : names_in(glibc, ".*")) {
    EXPECT_TRUE(covered.contains(name) || !ours.contains(name) || name.find("pi") != name.npos ||
                name.find("rsqrt") != name.npos)
        << name;
  }
}

/// GCC makes the calls, by its own reading of the vector ABI.
std::string calls_of_vector_routines() {
  return R"(
#include <stdio.h>
#include <string.h>
#define SIMD __attribute__((simd("notinbranch")))
#define LOOP(name, T, parameters, operands) { \
  SIMD T name parameters; \
  T (*volatile scalar) parameters = name; \
  static T x[64], y[64], got[64]; \
  for (int i = 0; i < 64; ++i) x[i] = 0.37 * argc * (i - 9), y[i] = 3 - 0.11 * argc * i; \
  _Pragma("omp simd") for (int i = 0; i < 64; ++i) got[i] = name operands; \
  for (int i = 0; i < 64; ++i) { T one = scalar operands; wrong += memcmp(&one, got + i, sizeof one) != 0; } }
#define ONE(name) LOOP(name, double, (double), (x[i])) LOOP(name##f, float, (float), (x[i]))
#define TWO(name) LOOP(name, double, (double, double), (x[i], y[i])) LOOP(name##f, float, (float, float), (x[i], y[i]))
#define BOTH(name, T) { \
  SIMD void name(T, T*, T*); \
  void (*volatile scalar)(T, T*, T*) = name; \
  static T x[64], s[64], c[64]; \
  for (int i = 0; i < 64; ++i) x[i] = 0.37 * argc * i; \
  _Pragma("omp simd") for (int i = 0; i < 64; ++i) name(x[i], s + i, c + i); \
  for (int i = 0; i < 64; ++i) { T a, b; scalar(x[i], &a, &b); wrong += a != s[i] || b != c[i]; } }
int main(int argc, char** argv) {
  int wrong = 0;
#ifdef __x86_64__
  BOTH(sincos, double) BOTH(sincosf, float)
#endif
)" + every_function() +
         "printf(\"%d wrong\\n\", wrong); }\n";
}

TEST_F(SameMathLinked, VectorRoutinesGiveTheBitsOfTheScalarOnesOnX86) {
  SKIP_IF(missing_x86_feature("avx2"));
  scratch_.write("loops.c", calls_of_vector_routines());
  for (const auto& [feature, letter] :
       {std::pair{"sse4_1", "b"}, {"avx", "c"}, {"avx2", "d"}, {"avx512f", "e"}}) {
    EXPECT_THAT(output_of(fmt::format("gcc -O2 -w -fopenmp-simd -fno-builtin -m{} "
                                      "-mprefer-vector-width=512 -c loops.c && nm -u loops.o",
                                      join(split(feature, "_"), "."))),
                testing::AllOf(testing::ContainsRegex(fmt::format("_ZGV{}N.+vv_powf", letter)),
                               testing::ContainsRegex(fmt::format("_ZGV{}N.+vvv_sincos", letter))));
    if (missing_x86_feature(feature).empty()) {
      EXPECT_EQ(output_of("gcc loops.o same.o -lm && ./a.out"), "0 wrong\n") << feature;
    }
  }
}

TEST_F(SameMathLinked, VectorRoutinesGiveTheBitsOfTheScalarOnesOnAArch64) {
  SKIP_IF(missing_program("aarch64-linux-gnu-g++") + missing_program("qemu-aarch64"));
  scratch_.write("arm.o", same_math_library({"aarch64-linux-gnu-g++"}, {}));
  scratch_.write("loops.c", calls_of_vector_routines());
  scratch_.write("masked.c", R"(
#include <arm_sve.h>
#include <math.h>
#include <stdio.h>
svfloat32_t _ZGVsMxvv_powf(svfloat32_t, svfloat32_t, svbool_t);
int main(int argc, char** argv) {
  float x[5] = {1.1, 2.2, 3.3, 4.4, 5.5}, got[5];
  const svbool_t mask = svwhilelt_b32(0, 5);
  svst1(mask, got, _ZGVsMxvv_powf(svld1(mask, x), svdup_f32(0.3f), mask));
  for (int i = 0; i < 5; ++i) printf("%d", got[i] == powf(x[i], 0.3f * argc));
})");
  const std::string build = "aarch64-linux-gnu-gcc -O2 -w -fopenmp-simd -fno-builtin ";
  EXPECT_THAT(output_of(build + "-c loops.c && aarch64-linux-gnu-nm -u loops.o"),
              HasSubstr("_ZGVnN4vv_powf"));
  EXPECT_EQ(output_of(build + "-static loops.o arm.o -lm && qemu-aarch64 a.out"), "0 wrong\n");
  EXPECT_EQ(output_of(build + "-static -march=armv8-a+sve masked.c arm.o -lm && "
                              "qemu-aarch64 -cpu max,sve256=on a.out"),
            "11111");
}

TEST_F(SameMathLinked, SetsErrnoAndSigngamAsGlibcDoes) {
  scratch_.write("errors.c", R"(
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdio.h>
const double xs[] = {0, 1, -1, 2, -2, -2.5, 0.5, 3000, -3000, -3000.5, INFINITY, -INFINITY, NAN};
#define TRY(call) for (int i = 0; i < 13; ++i) for (int j = 0; j < 13; ++j) { \
  const double x = xs[i], y = xs[j]; errno = 0; call; \
  printf(#call " %g %g: %d\n", x, y, errno); }
#define ONE(name) TRY(name(x)) TRY(name##f(x))
#define TWO(name) TRY(name(x, y)) TRY(name##f(x, y))
int main(void) {
  lgamma(-0.5), printf("%d\n", signgam), lgammaf(3), printf("%d\n", signgam);
)" + every_function() + "}\n");
  EXPECT_EQ(output_of("gcc -fno-builtin -c errors.c && gcc errors.o -lm && ./a.out > glibc && "
                      "gcc errors.o same.o -lm && ./a.out > ours && diff glibc ours | head -40"),
            "");
  EXPECT_THAT(output_of("grep '^log(x) -1 0:' ours"), HasSubstr(std::to_string(EDOM)));
}

TEST_F(SameMathLinked, ThePreloadedAndTheLinkedOneIgnoreTheRoundingMode) {
  scratch_.write("digest.c", R"(
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#define ADD(call) for (int i = 0; i < 400; ++i) { \
  const double x = i / 64.0 - 2, value = call; unsigned long bits; \
  memcpy(&bits, &value, 8); digest = (digest ^ bits ^ digest >> 29) * 0x100000001b3; }
#define ONE(name) ADD(name(x)) ADD(name##f(x))
#define TWO(name) ADD(name(x, 1.25)) ADD(name##f(x, 1.25))
int main(int argc, char** argv) {
  unsigned long digest = 0;
  const int mode = argc > 1 ? FE_UPWARD : FE_TONEAREST;
  fesetround(mode);
)" + every_function() + "printf(\"%lx %d\\n\", digest, fegetround() == mode); }\n");
  const auto linked =
      output_of("gcc -fno-builtin -c digest.c && gcc digest.o same.o -lm && ./a.out");
  EXPECT_EQ(output_of("./a.out upward"), linked);
  EXPECT_EQ(output_of("gcc -static digest.o same.o -lm && ./a.out"), linked);
  EXPECT_NE(output_of("gcc digest.o -lm && ./a.out"), linked);
  EXPECT_EQ(output_of("gcc -shared same.o -lm -o same.so && LD_PRELOAD=./same.so ./a.out"), linked);
}

TEST_F(SameMathLinked, TheFlagsKeepCompilersFromComputingOrRewritingACall) {
  scratch_.write("constants.cpp", R"(
#include <cmath>
#include <cstdio>
template <class T> T late(T x) { volatile T kept = x; return kept; }
int wrong = 0;
template <int n> void compare() {
  const double x = 0.37 * n;
  wrong += (std::sinh(x) != std::sinh(late(x))) + (std::tgamma(x) != std::tgamma(late(x))) +
           (std::erfc(n / 4) != std::erfc(late(n / 4))) + (std::tan(n) != std::tan(late(n))) +
           (std::pow(8.0, late(x)) != std::pow(late(8.0), late(x))) +
           (std::pow(8.0f, late(0.1f * n)) != std::pow(late(8.0f), late(0.1f * n))) +
           (std::pow(late(x), 2) != std::pow(late(x), late(2))) +
           (std::log(0x1.2f1fd6p+3f) != std::log(late(0x1.2f1fd6p+3f)));
  compare<n - 1>();
}
template <> void compare<0>() {}
int main() { compare<100>(); std::printf("%d wrong\n", wrong); }
)");
  for (const std::string compiler : {"g++", "clang++"}) {
    SKIP_IF(missing_program(compiler));
    const auto build = compiler + " -std=c++17 -O2 -fno-math-errno constants.cpp same.o ";
    EXPECT_NE(output_of(build + "&& ./a.out"), "0 wrong\n") << compiler;
    EXPECT_EQ(output_of(build + "$FLAGS -Wall -Wextra -Werror && ./a.out"), "0 wrong\n")
        << compiler;
  }
}

TEST_F(SameMathLinked, TheHeaderLeavesASourceItsOwnNamesAndItsStandard) {
  scratch_.write("old.c",
                 "static float rsqrt(float x) { return x; }\n#include <math.h>\n"
                 "int main(void) { return rsqrt(0) + __fdividef(0, 3); }\n");
  scratch_.write("own.cpp",
                 "#include <complex>\ninline float rsqrtf(float x) { return x; }\n"
                 "int main() { return rsqrtf(4) != 4 || rsqrt(4.0) != 0.5 || __expf(0) != 1; }\n");
  EXPECT_EQ(output_of("gcc -std=c89 $FLAGS old.c same.o -lm && ./a.out && "
                      "g++ -std=c++11 $FLAGS own.cpp same.o && ./a.out"),
            "");
}

TEST_F(SameMathLinked, NvccLeavesNoneOfCudasOwnFunctionsInAKernelAndNoNameChangedOnTheHost) {
  SKIP_IF(missing_program("nvcc"));
  scratch_.write("logger.cpp",
                 "struct Logger { int log(int); };\nint Logger::log(int x) { return x; }\n");
  scratch_.write("port.cu", R"(
#include <algorithm>
#include <complex>
#include <cstdio>
#include <cuda_fp16.h>
#include <random>
#include <valarray>
#include <cuda/std/cmath>
struct Logger { int log(int); };
struct Dual { float exp; __device__ explicit Dual(float x) : exp(x) {} };
__device__ Dual sin(Dual x) { return Dual(sin(x.exp)); }
__global__ void kernel(float* x, double* y, __half* h) {
  using std::tanh;
  x[0] = expf(x[0]) + std::log(x[1]) + tanh(x[2]) + __expf(x[3]) + __powf(x[4], 3) + __logf(h[0]);
  x[1] = sin(Dual(x[5])).exp + cuda::std::exp2(x[6]) + __fdividef(x[7], x[8]) + rsqrt(x[9]);
  __sincosf(x[2], x + 3, x + 4);
  static_assert(sizeof(pow(x[0], 2)) == 8 && sizeof(std::pow(x[0], 2.0f)) == 4, "as in C++");
  y[0] = pow(x[0], 2) + std::exp(y[1]) + log2(int(y[2]));
}
int main(int count, char**) {
  float values[] = {1, 2};
  std::transform(values, values + 2, values, expf);
  const long double wide = std::exp(1.0L * count) + std::abs(std::exp(std::complex<double>(count)));
  int unlike_one_over_root = 0;
  for (float x = count; x < 100; ++x) unlike_one_over_root += rsqrt(double(x)) != 1 / sqrt(double(x));
  printf("%d %d %d", Logger().log(1), wide > 5, unlike_one_over_root > 0);
})");
  const std::string nvcc = "nvcc -arch=sm_75 --fmad=false -Iinclude ";
  const std::string header = "-include ulpscope/use_same_math.h ";
  const std::string estimates =
      "-ptx port.cu && grep -cE "
      "'(ex2|lg2|sin|cos|rsqrt|div).approx(.ftz)?.f32|fma.rn.f32|__internal' "
      "port.ptx || true";
  EXPECT_GT(std::stoi(output_of(nvcc + "-w --expt-relaxed-constexpr " + estimates)), 0);
  EXPECT_EQ(output_of(nvcc + header + estimates), "0\n");
  EXPECT_EQ(output_of(nvcc + header + "port.cu logger.cpp same.o && ./a.out"), "1 1 1");
}

}  // namespace
}  // namespace ulpscope::test
