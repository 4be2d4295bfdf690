#include <regex>

#include "device/trace/signature.h"
#include "src/commands/trace/atomics.h"
#include "src/commands/trace/runner.h"
#include "support/shared_library.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

Words types_of(const std::string& symbol, std::size_t count, const Words& rules = {}) {
  const trace::KernelTypes types(trace::demangled(symbol), count, {rules.begin(), rules.end()});
  Words all;
  for (std::size_t index = 0; index < count; ++index) {
    all.push_back((types.declared[index].is_const ? "const " : "") + types.pointed_at(index));
  }
  return all;
}

TEST(TraceSignature, OnlyAPointerToNumbersHasAType) {
  // k<float>(const float*, pair<int, double*>, double**, void*, int, __half*)
  const std::string symbol = "_Z1kIfEvPKT_St4pairIiPdEPS4_PviP6__half";
  EXPECT_EQ(trace::name_in(trace::demangled(symbol)), "k<float>");
  EXPECT_EQ(types_of(symbol, 6), (Words{"const f32", "", "", "", "", "f16"}));
  EXPECT_EQ(types_of(symbol, 5), Words(5));
  EXPECT_EQ(types_of("plain_c", 2), Words(2));
  EXPECT_EQ(types_of("_Z1kv", 0), Words{});
}

TEST(TraceSignature, TheUserFillsInUnknownTypesAndOverridesOneByItsPlace) {
  const std::string symbol = "_ZN2ns3addEPfPv";
  EXPECT_EQ(types_of(symbol, 2, {"f64"}), (Words{"f32", "f64"}));
  EXPECT_EQ(types_of(symbol, 2, {"ns::add=bf16", "other=f16"}), (Words{"f32", "bf16"}));
  EXPECT_EQ(types_of(symbol, 2, {"ns::add:1=i32"}), (Words{"i32", ""}));
}

TEST(TraceAtomics, AreFoundInTheKernelAndWhatItCallsHoweverNvccPacksThePtx) {
  SKIP_IF(missing_program("nvcc"));
  const Scratch scratch;
  const auto source = scratch.write("k.cu", R"(
__device__ __noinline__ float add(float* p) { return atomicAdd(p, 1.5f); }
extern "C" __global__ void called(float* p) { p[1] = add(p); }
extern "C" __global__ void counts(int* p) { atomicAdd(p, 1); }
extern "C" __global__ void swaps(int* p) { atomicCAS(p, 1, 2); }
)");
  const auto built = [&](Words command) {
    command.insert(command.begin(), {"nvcc", "-arch=sm_80", source, "-o", scratch.path("code")});
    return run_to_completion(command, std::chrono::minutes(2)).failure.empty()
               ? read_file(scratch.path("code"))
               : "";
  };
  for (const auto& code :
       {built({"-ptx"}), built({"-fatbin"}), built({"-fatbin", "-Xfatbin=-compress=false"})}) {
    EXPECT_EQ(trace::atomics_of("called", code), "floating-point");
    EXPECT_EQ(trace::atomics_of("counts", code), "none");
    EXPECT_EQ(trace::atomics_of("swaps", code), "compare-and-swap");
    EXPECT_EQ(trace::atomics_of("absent", code), "unknown");
    for (std::size_t size = 0; size < 200; ++size) {
      EXPECT_EQ(trace::atomics_of("called", code.substr(0, size)), "unknown");
    }
  }
}

TEST(TraceLibrary, ItsDeclarationsFitNvidiasHeaders) {
  SKIP_IF(std::filesystem::exists("/usr/local/cuda/include/cupti.h") ? ""
                                                                     : "cupti.h is not installed");
  const auto driver = read_file("device/trace/injected/driver.h");
  const std::regex member(R"re(\(\*(\w+)\)\([^;]*?in_driver\("(\w+)"\))re");
  std::string functions;
  for (std::sregex_iterator one(driver.begin(), driver.end(), member), end; one != end; ++one) {
    functions += one->format("FUNCTION($1, $2) ");
  }
  ASSERT_THAT(functions, testing::HasSubstr("FUNCTION(launch, cuLaunchKernel)"));
  const auto compiled = [](const std::string& checks) {
    return run_to_completion(
        {"g++", "-std=c++20", "-fsyntax-only", "-I.", "-I/usr/local/cuda/include",
         "-DFUNCTIONS=" + checks, "-xc++", "tests/trace/declarations.cu"},
        std::chrono::minutes(2));
  };
  const auto [failure, output] = compiled(functions);
  EXPECT_EQ(failure, "") << output;
  EXPECT_NE(compiled("FUNCTION(fill, cuMemsetD32Async)").failure, "");
}

TEST(TraceLibrary, TheProgramCarriesItAndItNeedsNoCxxLibrary) {
  const Scratch scratch;
  const std::string bytes(trace::injected_library());
  const SharedLibrary library({scratch.write("injected.so", bytes)}, "it cannot be loaded");
  int (*const start)() = library["InitializeInjection"];
  EXPECT_EQ(start(), 1);
  EXPECT_EQ(bytes.find("libstdc++.so"), bytes.npos);
}

}  // namespace
}  // namespace ulpscope::test
