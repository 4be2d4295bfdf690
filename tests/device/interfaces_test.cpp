#include <fmt/core.h>
#include <mpfr.h>

#include <regex>

#include "support/text.h"
#include "tests/harness.h"

// We declare the vendors' C interfaces ourselves. Here each such source is compiled beside the
// vendor's header, with an assertion for every `member = library["symbol"]` and for every constant
// that is written `/*VENDORS_NAME*/ 123`. CPLUS_INCLUDE_PATH adds folders to look in.
namespace ulpscope::test {
namespace {

struct Interface {
  std::string name;
  std::string source;
  std::string header;
  std::string scope;         // The namespace of the struct whose name ends in Api.
  std::string before{};      // What the header needs.
  std::string assertions{};  // On what is declared elsewhere.
  std::string constants_if = "1";
};

std::ostream& operator<<(std::ostream& out, const Interface& one) { return out << one.name; }

const std::vector<Interface> interfaces{
    {"Nvrtc", "device/cuda/nvrtc.cpp", "nvrtc.h", "ulpscope::nvrtc"},
    {"CudaDriver", "device/cuda/gpu.cpp", "cuda.h", "ulpscope", "", R"(
static_assert(+Gpu::warp_size == CU_DEVICE_ATTRIBUTE_WARP_SIZE);
static_assert(+Gpu::clock_khz == CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
static_assert(+Gpu::multiprocessors == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(+Gpu::ecc_enabled == CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
static_assert(+Gpu::memory_clock_khz == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
static_assert(+Gpu::memory_bus_bits == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
static_assert(+Gpu::threads_per_multiprocessor == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
static_assert(+Gpu::capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(+Gpu::capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);)"},
    {"Nvml", "device/cuda/nvml.cpp", "nvml.h", "ulpscope"},
    {"Cublas", "device/cuda/cublas.cpp", "cublas_v2.h", "ulpscope::cublas", "", R"(
static_assert(plain.value == CUBLAS_COMPUTE_32F && pedantic.value == CUBLAS_COMPUTE_32F_PEDANTIC);
static_assert(from_f16.value == CUBLAS_COMPUTE_32F && from_bf16.value == CUBLAS_COMPUTE_32F);
static_assert(fast_tf32.value == CUBLAS_COMPUTE_32F_FAST_TF32);
static_assert(MAJOR_VERSION == 0 && MINOR_VERSION == 1 && PATCH_LEVEL == 2);)"},
    {"CublasLt", "device/cuda/cublas_lt.cpp", "cublasLt.h", "ulpscope::cublas", "", R"(
static_assert(sizeof(Proposal) == sizeof(cublasLtMatmulHeuristicResult_t));
static_assert(sizeof(Proposal::algorithm) == sizeof(cublasLtMatmulAlgo_t));
static_assert(offsetof(cublasLtMatmulHeuristicResult_t, algo) == 0);)"},
    {"OpenCl", "device/opencl/runtime.cpp", "CL/opencl.h", "ulpscope::opencl",
     "#define CL_TARGET_OPENCL_VERSION 120", R"(
static_assert(denormals == CL_FP_DENORM && infinities_and_nans == CL_FP_INF_NAN);
static_assert(round_to_nearest == CL_FP_ROUND_TO_NEAREST && round_to_zero == CL_FP_ROUND_TO_ZERO);
static_assert(round_to_infinity == CL_FP_ROUND_TO_INF && fused_multiply_add == CL_FP_FMA);
static_assert(correctly_rounded_divide_sqrt == CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
static_assert(CL_DEVICE_TYPE_CPU == 2 && CL_DEVICE_TYPE_GPU == 4);
static_assert(sizeof(DeviceInfo::type) == sizeof(cl_device_type));
static_assert(sizeof(DeviceInfo::f32_config) == sizeof(cl_device_fp_config));
static_assert(sizeof(DeviceInfo::has_ecc) == sizeof(cl_bool));)"},
    // Open MPI's handles are addresses, and MPICH's are numbers that we pass in a whole register.
    {"Mpi", "src/commands/sweep/mpi.cpp", "mpi.h", "ulpscope::sweep::mpi",
     "#define OMPI_SKIP_MPICXX\n#define MPICH_SKIP_MPICXX\n#define WIDER_ARGUMENTS",
     "static_assert(MPI_THREAD_FUNNELED == 1);", "defined(MPICH)"},
};

/// Two functions are called alike if their arguments travel alike, and each pointer leads to as
/// much room as the vendor uses.
constexpr const char* comparison = R"(
#include <string_view>
#include <type_traits>
template <class T> constexpr bool is_word = std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>;
template <class Ours, class Theirs> constexpr bool has_room() {
  if constexpr (!requires { sizeof(Ours) + sizeof(Theirs); } || std::is_void_v<Ours> ||
                std::is_void_v<Theirs> || std::is_function_v<Theirs>) return true;
  else if constexpr (std::is_class_v<Theirs>) return sizeof(Ours) >= sizeof(Theirs);
  else return sizeof(Ours) == sizeof(Theirs) && is_word<Ours> == is_word<Theirs>;
}
template <class Ours, class Theirs> constexpr bool travels_as() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>)
    return has_room<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
#ifdef WIDER_ARGUMENTS
  else if constexpr (std::is_same_v<Ours, unsigned long> && std::is_same_v<Theirs, int>) return true;
#endif
  else return is_word<Ours> && is_word<Theirs> && sizeof(Ours) == sizeof(Theirs);
}
template <class R, class... A, class S, class... B> constexpr bool alike(R (*)(A...), S (*)(B...)) {
  if constexpr (sizeof...(A) != sizeof...(B)) return false;
  else return travels_as<R, S>() && (travels_as<A, B>() && ...);
}
#define SPELT(name) #name
#define EXPANDED(name) std::string_view(SPELT(name))
)";

/// The overload of cublasGemmEx that the library exports; C++ has another, for an older type.
constexpr const char* exported_gemm =
    "static_cast<cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, "
    "int, "
    "int, const void*, const void*, cudaDataType, int, const void*, cudaDataType, int, const "
    "void*, "
    "void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t)>(cublasGemmEx)";

std::vector<std::smatch> matches_in(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_iterator(text.begin(), text.end(), expression), std::sregex_iterator()};
}

std::string assertions_on(const Interface& interface, const std::string& source) {
  std::string text = interface.assertions + "\n";
  const auto functions = matches_in(
      source, R"re((?:\(\*(\w+)\)\([^;=]*\)|(\w+))\s*=\s*(?:library\[|if_present\()"(\w+)")re");
  EXPECT_EQ(functions.size(), matches_in(source, R"re((library\[|if_present\()")re").size());
  EXPECT_FALSE(functions.empty());
  const auto api = matches_in(source, R"(struct (\w*Api) )").at(0).str(1);
  for (const auto& match : functions) {
    const auto symbol = match.str(3);
    text += fmt::format("static_assert(alike(decltype({}::{}){{}}, {}), \"{}\");\n", api,
                        match.str(1) + match.str(2),
                        symbol == "cublasGemmEx" ? exported_gemm : symbol, symbol);
    // The header maps a plain name to its current version. Drivers before CUDA 12.8 have only the
    // first cuEventElapsedTime, which later ones keep.
    if (symbol != "cuEventElapsedTime") {
      text += fmt::format("static_assert(EXPANDED({}) == \"{}\");\n",
                          std::regex_replace(symbol, std::regex(R"(_v\d$)"), ""), symbol);
    }
  }
  text += "#if " + interface.constants_if + "\n";
  for (const auto& match : matches_in(source, R"(/\*((?:[A-Z]|nvml)\w+)\*/\s*(-?\w+))")) {
    text += fmt::format("static_assert({} == {});\n", match.str(1), match.str(2));
  }
  return text + "#endif\n";
}

Completed compiled_against(const std::string& text, const char* stage = "-fsyntax-only") {
  const Scratch scratch;
  return run_to_completion(
      {"g++", "-std=c++20", stage, "-w", "-I.", "-idirafter", "/usr/local/cuda/include",
       "-idirafter", "/usr/include/x86_64-linux-gnu/mpi", scratch.write("interface.cpp", text)},
      std::chrono::seconds(600));
}

std::string missing_header(const Interface& interface) {
  return compiled_against(
             fmt::format("#if !__has_include(<{}>)\n#error\n#endif\n", interface.header), "-E")
                 .failure.empty()
             ? ""
             : interface.header + " is not installed";
}

Completed held_against_header(const Interface& interface, const std::string& source) {
  return compiled_against(fmt::format("{}\n{}\n#include <{}>\n{}\nnamespace {} {{\n{}}}\n", source,
                                      interface.before, interface.header, comparison,
                                      interface.scope, assertions_on(interface, source)));
}

class Declarations : public testing::TestWithParam<Interface> {};

TEST_P(Declarations, AgreeWithTheVendorsHeader) {
  SKIP_IF(missing_header(GetParam()));
  const auto outcome = held_against_header(GetParam(), read_file(GetParam().source));
  EXPECT_EQ(outcome.failure, "") << outcome.output;
}

INSTANTIATE_TEST_SUITE_P(Interfaces, Declarations, testing::ValuesIn(interfaces),
                         [](const auto& one) { return one.param.name; });

// Without that, threads would share MPFR's flags and its cache of constants.
TEST(Mpfr, IsBuiltForThreads) { EXPECT_NE(mpfr_buildopt_tls_p(), 0); }

TEST(DeclarationFaults, AnArgumentAPointerAVersionAndAConstantAreEachCaught) {
  const Interface driver{"", "", "cuda.h", "planted"};
  SKIP_IF(missing_header(driver));
  const auto outcome = held_against_header(driver, R"(namespace planted {
struct Library { decltype(nullptr) operator[](const char*) const; };
struct Api {
  Library library;
  int (*init)(unsigned long) = library["cuInit"];
  int (*total)(unsigned*, int) = library["cuDeviceTotalMem_v2"];
  int (*count)(int*, int) = library["cuDeviceGetCount"];
  int (*free)(unsigned long) = library["cuMemFree"];
  int (*version)(int*) = library["cuDriverGetVersion"];
  int full = /*CUDA_ERROR_OUT_OF_MEMORY*/ 3;
};
})");
  EXPECT_EQ(matches_in(outcome.output, "error: static assertion failed").size(), 5)
      << outcome.output;
  EXPECT_THAT(outcome.output, testing::Not(testing::HasSubstr("cuDriverGetVersion")));
}

}  // namespace
}  // namespace ulpscope::test
