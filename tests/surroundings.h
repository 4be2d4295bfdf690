#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

// What this machine offers the tests. Each `missing_` function gives the reason for a skip, or
// nothing if the thing is there.
namespace ulpscope::test {

std::string missing_public_data();
std::string missing_gpu();
std::string missing_nvrtc();
std::string missing_program(const std::string& name);
/// `feature` as in `cpu_features`. Any feature is missing on a CPU that is not an x86-64.
std::string missing_x86_feature(const std::string& feature);

std::filesystem::path build_folder();
std::filesystem::path public_data(const std::string& name);

/// Sorted paths.
std::vector<std::string> files_in(const std::filesystem::path& folder, const std::string& suffix);

/// The rows after the header. Cells may be quoted, and may not span lines.
std::vector<std::vector<std::string>> csv_rows(const std::filesystem::path& path);

}  // namespace ulpscope::test

#define SKIP_IF(missing)                                       \
  if (const std::string reason = (missing); !reason.empty()) { \
    GTEST_SKIP() << "Skipped because " << reason;              \
  }                                                            \
  static_cast<void>(0)
