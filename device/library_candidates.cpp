#include "device/library_candidates.h"

#include <algorithm>

#include "support/context.h"
#include "support/error.h"
#include "support/once.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

void add_candidates(std::vector<std::string>& candidates, const std::vector<fs::path>& folders,
                    const std::vector<std::string>& names) {
  for (const auto& folder : folders) {
    for (const auto& name : names) {
      candidates.push_back(folder / name);
    }
  }
}

/// NVIDIA's wheels put their libraries in folders such as nvidia/cuda_nvrtc/lib and
/// nvidia/cu13/lib. Only Python knows where its packages are.
std::vector<fs::path> wheel_folders() {
  if (find_program("python3").empty()) {
    return {};
  }
  const auto [failure, output] = run_to_completion(
      {"python3", "-c", "import sys; print(*sys.path, sep='\\n')"}, std::chrono::seconds(60));
  std::vector<fs::path> folders;
  for (const fs::path packages : split(output, "\n")) {
    std::vector<fs::path> found;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(packages / "nvidia", missing)) {
      found.push_back(entry.path() / "lib");
    }
    std::ranges::sort(found);
    folders.insert(folders.end(), found.begin(), found.end());
  }
  return folders;
}

struct Wheels {
  Once sought;
  std::vector<fs::path> folders;
};

}  // namespace

std::vector<std::string> library_candidates(const char* variable,
                                            const std::vector<std::string>& names) {
  if (const auto chosen = environment_variable(variable); !chosen.empty()) {
    return {chosen};
  }
  std::vector<fs::path> folders{"", "/usr/local/cuda/lib64"};
  for (const auto& [root, below] :
       {std::pair{"CUDA_HOME", "lib64"}, {"CUDA_PATH", "lib64"}, {"CONDA_PREFIX", "lib"}}) {
    if (const fs::path folder = environment_variable(root); !folder.empty()) {
      folders.push_back(folder / below);
    }
  }
  std::vector<std::string> candidates;
  add_candidates(candidates, folders, names);
  return candidates;
}

SharedLibrary load_nvidia_library(const char* variable, const std::vector<std::string>& names,
                                  const std::string& when_missing) {
  auto candidates = library_candidates(variable, names);
  try {
    return {candidates, when_missing};
  } catch (const Error&) {
    if (!environment_variable(variable).empty()) {
      throw;
    }
  }
  auto& wheels = current_context().resources.get<Wheels>();
  wheels.sought.run([&] { wheels.folders = wheel_folders(); });
  add_candidates(candidates, wheels.folders, names);
  return {candidates, when_missing};
}

}  // namespace ulpscope
