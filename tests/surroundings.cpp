#include "tests/surroundings.h"

#include <algorithm>
#include <cstdlib>

#include "device/cuda/gpu.h"
#include "device/cuda/nvrtc.h"
#include "device/host/machine.h"
#include "src/targets/choice.h"
#include "support/context.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::test {
namespace {

namespace fs = std::filesystem;

// The tests leave the user's own cache alone, however they are started.
[[maybe_unused]] const int cache_chosen =
    ::setenv("ULPSCOPE_CACHE_DIR", (build_folder() / "test-cache").c_str(), 0);

[[maybe_unused]] const auto worker_chosen = current_context().worker = build_folder() / "ulpscope";

}  // namespace

std::string missing_public_data() {
  return environment_variable("ULPSCOPE_PUBLIC_DATA").empty() ? "ULPSCOPE_PUBLIC_DATA is not set"
                                                              : "";
}

std::string missing_nvrtc() {
  return obstacle_in([] { nvrtc::version(); });
}

std::string missing_gpu() {
  const auto obstacle = obstacle_in([] { Gpu::open(0); });
  return obstacle.empty() ? missing_nvrtc() : obstacle;
}

std::string missing_program(const std::string& name) {
  return find_program(name).empty() ? name + " is not installed" : "";
}

std::string missing_x86_feature(const std::string& feature) {
  return std::ranges::count(cpu_features(), feature) == 0 ? "this is no x86-64 with " + feature
                                                          : "";
}

fs::path build_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path public_data(const std::string& name) {
  return fs::path(environment_variable("ULPSCOPE_PUBLIC_DATA")) / name;
}

std::vector<std::string> files_in(const fs::path& folder, const std::string& suffix) {
  std::vector<std::string> paths;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().string().ends_with(suffix)) {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::vector<std::string>> csv_rows(const fs::path& path) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& line : split(read_file(path), "\r\n")) {
    auto& cells = rows.emplace_back(1);
    bool quoted = false;
    char previous = 0;
    for (const char byte : line) {
      quoted = quoted != (byte == '"');
      if (byte == ',' && !quoted) {
        cells.emplace_back();
      } else if (byte != '"' || (quoted && previous == '"')) {
        cells.back() += byte;
      }
      previous = byte;
    }
  }
  rows.erase(rows.begin());
  return rows;
}

}  // namespace ulpscope::test
