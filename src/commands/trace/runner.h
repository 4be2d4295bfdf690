#pragma once

#include <chrono>
#include <optional>

#include "src/commands/trace/program_input.h"
#include "src/commands/trace/recording.h"
#include "src/targets/environment_record.h"

namespace ulpscope::trace {

struct RunPlan {
  std::string name;      // Of its folder.
  std::string activity;  // For the progress.
  Orders orders{};
  /// Where the program's standard output goes. Without it, all that the program prints is dropped.
  std::optional<int> output{};
  std::optional<std::chrono::seconds> limit{};
};

/// Runs a program with the library injected, as often as is asked.
class Runner {
 public:
  /// Throws if the library cannot be used here. Adds the GPU to `environment`.
  Runner(std::vector<std::string> command, Environment& environment);

  /// After Ctrl-C, it has what was observed until then.
  Recording run(RunPlan plan);

  /// Empty if there is a GPU.
  const std::string& why_no_gpu() const { return why_no_gpu_; }
  std::chrono::seconds time_of_first() const { return time_of_first_; }

 private:
  void compile_kernels(Environment& environment);
  std::string run_to_end(const RunPlan& plan, const std::filesystem::path& folder);

  std::vector<std::string> command_;
  TemporaryDirectory folder_;
  ProgramInput input_;
  std::string cupti_;
  std::string why_no_gpu_;

  std::chrono::seconds time_of_first_{};
};

/// The bytes of the library that is built from device/trace; see cmake/trace.cmake.
std::string_view injected_library();

}  // namespace ulpscope::trace
