#include <fmt/core.h>

#include <map>
#include <regex>

#include "device/cuda/nvrtc.h"
#include "device/cuda/user_code.h"
#include "support/text.h"
#include "tests/harness.h"

// nvcc is the judge of what a user's CUDA code computes. It needs no GPU to write PTX.
namespace ulpscope::test {
namespace {

const char* const of_one_number =
    "abs acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor "
    "ilogb isfinite isinf isnan labs lgamma llabs llrint llround log log10 log1p log2 logb lrint "
    "lround nearbyint rint round signbit sin sinh sqrt tan tanh tgamma trunc";
const char* const only_cuda_has =
    "cospi cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx erfinv exp10 j0 j1 normcdf normcdfinv rcbrt "
    "rsqrt sinpi y0 y1";
const char* const of_two_numbers =
    "atan2 copysign fdim fmax fmin fmod hypot ldexp max min nextafter pow remainder scalbln scalbn";

struct LibraryCall {
  std::string function;
  Words types;
};

std::vector<LibraryCall> calls_of(const std::string& prefix, const Words& types) {
  std::vector<LibraryCall> calls;
  for (const auto& first : types) {
    for (const auto& name : split(of_one_number)) {
      calls.push_back({prefix + name, {first}});
    }
    for (const auto& name : split(prefix == "std::" ? "" : only_cuda_has)) {
      calls.push_back({prefix + name, {first}});
    }
    calls.push_back({prefix + "frexp", {first, "int*"}});
    calls.push_back({prefix + "modf", {first, "float*"}});
    calls.push_back({prefix + "modf", {first, "double*"}});
    for (const auto& second : types) {
      for (const auto& name : split(of_two_numbers)) {
        calls.push_back({prefix + name, {first, second}});
      }
      for (const auto& third : types) {
        calls.push_back({prefix + "fma", {first, second, third}});
      }
    }
  }
  return calls;
}

/// Defines call_NAME(0, arguments...) for each function. Where the call would not compile, it
/// returns a Refused.
std::string callers_for(const std::vector<LibraryCall>& calls) {
  std::string text = R"(#include <algorithm>
#include <cmath>
struct Refused { char bytes[3]; };
template <class T> __device__ T copy_of(T value) { return value; }
template <class T> __device__ constexpr int code_of() {
  return 10 * sizeof(T) + (T(0.5) > 0) + 2 * (T(-1) > 0);
}
template <> __device__ constexpr int code_of<Refused>() { return 0; }
)";
  Names declared;
  for (const auto& call : calls) {
    if (declared.insert(call.function).second) {
      text += fmt::format(
          "template <class... A> __device__ __forceinline__ auto call_{0}(int, A... a)\n"
          "    -> decltype(copy_of({1}(a...))) {{ return {1}(a...); }}\n"
          "template <class... A> __device__ Refused call_{0}(long, A...) {{ return {{}}; }}\n",
          split(call.function, ":").back(), call.function);
    }
  }
  return text;
}

/// A source, and the statements of which each is to become a kernel that writes to `out`.
struct Trial {
  std::string before;
  std::vector<std::string> statements{};
  Words flags{};
};

std::string find_nvcc() {
  const auto on_path = find_program("nvcc");
  return on_path.empty() ? find_program("/usr/local/cuda/bin/nvcc") : on_path;
}

class Nvcc : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_nvrtc());
    SKIP_IF(missing_program(find_nvcc().empty() ? "nvcc" : find_nvcc()));
    const auto release = run_to_completion({find_nvcc(), "--version"}, limit).output;
    const auto wanted = "V" + split(nvrtc::version()).back();
    SKIP_IF(std::string(release.find(wanted) == std::string::npos
                            ? "another NVRTC than that of nvcc is loaded"
                            : ""));
  }

  /// The statements for which the two compilers write different PTX.
  Words differences(const Trial& trial, bool with_our_headers = true) const {
    std::string source = trial.before;
    for (std::size_t index = 0; index < trial.statements.size(); ++index) {
      // With two parameters, the compilers may number their addresses in either order.
      source += fmt::format(
          "extern \"C\" __global__ void trial_{}(void* out) {{ const void* in = out; {}; }}\n",
          index, trial.statements[index]);
    }
    const auto theirs = kernels_in(through_nvcc(source, trial.flags));
    const auto ours = kernels_in(through_nvrtc(source, trial.flags, with_our_headers));
    Words differing;
    for (std::size_t index = 0; index < trial.statements.size(); ++index) {
      if (theirs.at(index) != ours.at(index)) {
        differing.push_back(trial.statements[index]);
      }
    }
    return differing;
  }

 private:
  static constexpr std::chrono::seconds limit{300};

  std::string through_nvcc(const std::string& source, const Words& flags) const {
    Words command{find_nvcc(),
                  "-ptx",
                  "-arch=compute_90",
                  "--expt-relaxed-constexpr",
                  scratch_.write("trial.cu", source),
                  "-o",
                  scratch_.path("trial.ptx")};
    command.insert(command.end(), flags.begin(), flags.end());
    const auto ended = run_to_completion(command, limit);
    EXPECT_EQ(ended.failure, "") << ended.output;
    return read_file(scratch_.path("trial.ptx"));
  }

  std::string through_nvrtc(const std::string& source, const Words& flags,
                            bool with_our_headers) const {
    auto options = nvrtc::options_for(90, flags, nvrtc::Product::ptx);
    if (!with_our_headers) {
      return nvrtc::compile({{"trial.cu", source}}, options, nvrtc::Product::ptx);
    }
    Kernel kernel{"function", &f32, &f32, 1};
    kernel.user = std::make_shared<UserFunction>(
        UserFunction{"same", scratch_.path("trial.cu"),
                     source + "__device__ float same(float x) { return x; }"});
    std::ranges::move(options_for_user_code(kernel, 90, flags), std::back_inserter(options));
    return nvrtc::compile(user_sources(kernel, true), options, nvrtc::Product::ptx);
  }

  /// By their numbers, and without the numbers that depend on the rest of the file.
  static std::map<std::size_t, std::string> kernels_in(const std::string& ptx) {
    static const std::regex numbered(R"(\$L__BB\d+|__local_depot\d+)");
    const std::string opening = ".visible .entry trial_";
    std::map<std::size_t, std::string> kernels;
    std::string* current = nullptr;
    for (const auto& line : split(ptx, "\n")) {
      if (line.starts_with(opening)) {
        current = &kernels[std::stoul(line.substr(opening.size()))];
      } else if (line == "}" || line.starts_with(".func")) {
        current = nullptr;
      } else if (current != nullptr) {
        const auto code = line.substr(0, line.find("//"));
        *current +=
            code.find("__") == std::string::npos ? code : std::regex_replace(code, numbered, "");
      }
    }
    return kernels;
  }

  Scratch scratch_;
};

std::string call_text(const LibraryCall& call) {
  std::string text = "call_" + split(call.function, ":").back() + "(0";
  for (std::size_t index = 0; index < call.types.size(); ++index) {
    text += fmt::format(", (({} const*)in)[{}]", call.types[index], index);
  }
  return text + ")";
}

std::string stored(const std::string& expression) {
  return fmt::format("auto result = {}; *(decltype(result)*)out = result", expression);
}

Trial trial_of_values(const std::vector<LibraryCall>& calls) {
  Trial trial{callers_for(calls)};
  for (const auto& call : calls) {
    trial.statements.push_back(stored(call_text(call)));
  }
  return trial;
}

TEST_F(Nvcc, EveryMixOfArgumentsHasItsResultType) {
  for (const char* prefix : {"::", "std::"}) {
    const auto calls = calls_of(prefix, {"float", "double", "int", "unsigned long", "bool"});
    std::map<std::string, std::string> by_function;
    for (const auto& call : calls) {
      by_function[call.function] +=
          fmt::format("*next++ = code_of<decltype({})>(); ", call_text(call));
    }
    Trial trial{callers_for(calls)};
    for (const auto& [function, statements] : by_function) {
      trial.statements.push_back("int* next = (int*)out; " + statements);
    }
    EXPECT_THAT(differences(trial), testing::IsEmpty());
  }
}

TEST_F(Nvcc, TheMathLibraryHasItsInstructions) {
  auto calls = calls_of("", {"float", "double", "int"});
  // For an integer nvcc knows the answer, and writes other code for the same result.
  std::erase_if(calls, [](const LibraryCall& call) {
    return call.types[0] == "int" &&
           (call.function.starts_with("is") || call.function == "signbit");
  });
  EXPECT_THAT(differences(trial_of_values(calls)), testing::IsEmpty());
}

TEST_F(Nvcc, FastMathReplacesTheSameCalls) {
  auto calls = calls_of("std::", {"float", "int"});
  std::erase_if(calls, [](const LibraryCall& call) {
    return std::ranges::count(split("abs cos exp log log10 log2 max min pow sin sqrt tan tanh"),
                              split(call.function, ":").back()) == 0;
  });
  auto trial = trial_of_values(calls);
  trial.flags = {"--use_fast_math"};
  EXPECT_THAT(differences(trial), testing::IsEmpty());
}

TEST_F(Nvcc, ConstantsHaveItsTypesAndBits) {
  Trial trial{"#include <cfloat>\n#include <climits>\n#include <cstdint>\n#include <limits>\n"};
  auto constants = split(
      "NAN INFINITY HUGE_VAL HUGE_VALF MAXFLOAT FP_ILOGB0 FP_ILOGBNAN FLT_RADIX FLT_EVAL_METHOD "
      "CHAR_BIT UCHAR_MAX SHRT_MIN SHRT_MAX USHRT_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX "
      "ULONG_MAX LLONG_MIN LLONG_MAX ULLONG_MAX INT32_MIN INT32_MAX UINT32_MAX INT64_MIN INT64_MAX "
      "UINT64_MAX SIZE_MAX __CUDA_ARCH__ __CUDACC__ __CUDACC_VER_MAJOR__ __cplusplus");
  for (const auto& name :
       split("E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2")) {
    constants.insert(constants.end(), {"M_" + name, "M_" + name + "f"});
  }
  for (const auto& name : split("MANT_DIG DIG DECIMAL_DIG MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP "
                                "HAS_SUBNORM EPSILON TRUE_MIN MIN MAX")) {
    constants.insert(constants.end(), {"FLT_" + name, "DBL_" + name});
  }
  for (const auto& name :
       split("digits epsilon() denorm_min() min() max() lowest() infinity() quiet_NaN()")) {
    constants.insert(constants.end(), {"std::numeric_limits<float>::" + name,
                                       "std::numeric_limits<double>::" + name});
  }
  for (const auto& constant : constants) {
    // The C library has the constants in float only from glibc 2.35.
    trial.statements.push_back(
        constant.starts_with("M_") && constant.ends_with('f')
            ? fmt::format("\n#ifdef {0}\n{1}\n#else\n{2}\n#endif\n", constant, stored(constant),
                          stored("(float)" + constant.substr(0, constant.size() - 1)))
            : stored(constant));
  }
  EXPECT_THAT(differences(trial), testing::IsEmpty());
}

TEST_F(Nvcc, AUsersOverloadsJoinTheLibrarys) {
  const Trial trial{
      R"(#include <algorithm>
#include <cmath>
struct Dual { float value; __device__ Dual(float x) : value(x + 1) {} };
__device__ __forceinline__ float sqrt(Dual x) { return x.value; }
__device__ __forceinline__ float pow(Dual x, Dual y) { return x.value * y.value; }
__device__ __forceinline__ float max(float a, float b, float c) { return max(max(a, b), c); }
namespace std { template <> struct numeric_limits<Dual> { static constexpr int digits = 7; }; }
enum Power { cube = 3 };
using f32 = double;
struct Index {};
#ifndef FLT_EPSILON
#define FLT_EPSILON 1e-6F
#endif
#define x (*(const float*)in)
#define y (((const float*)in)[1])
)",
      {stored("sqrt(x)"), stored("::sqrt(Dual(x))"), stored("pow(x, 2)"), stored("pow(Dual(x), 2)"),
       stored("pow(x, cube)"), stored("max(x, y, 1)"),
       "using namespace std; " + stored("max(x, y)"), "using std::max; " + stored("max(x, y)"),
       stored("std::clamp(x, y, 1.0F)"), stored("std::numeric_limits<Dual>::digits"),
       stored("f32(x) + FLT_EPSILON"), "\n#undef x\n#undef y\n"}};
  EXPECT_THAT(differences(trial), testing::IsEmpty());
}

TEST_F(Nvcc, NvrtcAloneFailsThisComparison) {
  const Trial trial{"", {stored("pow(*(const float*)in, 12)"), stored("sinf(*(const float*)in)")}};
  EXPECT_EQ(differences(trial, false), Words{trial.statements[0]});
}

}  // namespace
}  // namespace ulpscope::test
