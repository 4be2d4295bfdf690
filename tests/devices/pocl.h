#pragma once

#include "support/text.h"
#include "tests/harness.h"

// PoCL as the only OpenCL platform, whatever else this machine has.
namespace ulpscope::test {

inline constexpr const char* pocl_driver = "/etc/OpenCL/vendors/pocl.icd";

inline std::string missing_pocl() {
  return std::filesystem::exists(pocl_driver) ? "" : "PoCL is not installed";
}

/// Debian's loader takes a file in OCL_ICD_VENDORS. CUDA's takes only a folder there, and loads
/// what OCL_ICD_FILENAMES names.
inline Words pocl_alone() {
  return {std::string("OCL_ICD_VENDORS=") + pocl_driver, "OCL_ICD_FILENAMES=libpocl.so.2"};
}

/// Settings for so many alike devices.
inline Words on_pocl(std::size_t devices = 1) {
  auto settings = pocl_alone();
  settings.insert(settings.end(),
                  {"POCL_CACHE_DIR=" + (build_folder() / "test-cache/pocl").string(),
                   "POCL_DEVICES=" + join(Words(devices, "pthread"), " ")});
  return settings;
}

/// The same through lying_opencl.cc, whose variables `lies` set.
inline Words on_lying_pocl(Words lies, std::size_t devices = 1) {
  static const Scratch scratch;
  static const auto built =
      run_to_completion({"c++", "-shared", "-fPIC", "tests/devices/lying_opencl.cc",
                         "-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-o", scratch.path("liar.so")},
                        std::chrono::seconds(300));
  EXPECT_EQ(built.failure, "") << built.output;
  lies.push_back("ULPSCOPE_OPENCL=" + scratch.path("liar.so"));
  std::ranges::copy(on_pocl(devices), std::back_inserter(lies));
  return lies;
}

}  // namespace ulpscope::test
