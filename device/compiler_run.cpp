#include "device/compiler_run.h"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "device/cuda_only.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds compile_limit{600};

/// Whether a line from GCC, clang or binutils blames the machine and not the source or flags.
bool blames_the_machine(std::string_view line) {
  constexpr std::array phrases{"No space left on device",
                               "Disk quota exceeded",
                               "File size limit exceeded",
                               "Cannot allocate memory",
                               "out of memory allocating",
                               "memory exhausted",
                               "LLVM ERROR: out of memory",
                               "failed to map segment",
                               "Too many open files",
                               "Resource temporarily unavailable",
                               "CPU time limit exceeded",
                               "Killed signal",
                               "Terminated signal",
                               "[Killed]",
                               "[Terminated]",
                               "command: Killed",
                               "command: Terminated"};
  const bool quotes_source = line.starts_with(' ');
  return !quotes_source && std::ranges::any_of(phrases, [&](const char* phrase) {
    return line.find(phrase) != std::string_view::npos;
  });
}

}  // namespace

Completed try_compiler(const std::vector<std::string>& command, const fs::path& scratch,
                       const fs::path& folder) {
  // With TMPDIR there, a compiler that is stopped leaves no file behind.
  auto completed =
      run_to_completion(command, compile_limit, {"LC_ALL=C", "TMPDIR=" + scratch.string()}, folder);
  const auto lines = split(completed.failure.empty() ? "" : completed.output, "\n");
  if (const auto line = std::ranges::find_if(lines, blames_the_machine); line != lines.end()) {
    stop_run(fmt::format("{} could not finish, working in {}: {}", command.front(),
                         scratch.parent_path().string(), *line));
  }
  return completed;
}

std::string require_success(const std::string& program, const Completed& completed) {
  const auto& [failure, output] = completed;
  if (failure.empty()) {
    return output;
  }
  const auto lines = split(output, "\n");
  throw_if_needs_intrinsics(output);
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("error") != std::string::npos || line.find("undefined") != std::string::npos ||
           line.starts_with("nvcc fatal");
  });
  if (error != lines.end() && names_part_of_launch(*error)) {
    throw Error("{} failed: {}; {}", program, *error, launch_advice);
  }
  throw Error("{} failed: {}", program, error != lines.end() ? *error : failure);
}

void write_sources(const std::vector<SourceFile>& sources, const fs::path& scratch) {
  try {
    for (const auto& source : sources) {
      // Nothing here need outlast a crash, so there is no waiting for the disk.
      const auto path = scratch / source.name;
      const FileDescriptor file(
          ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
      if (!file.is_open()) {
        throw Error("{}: cannot write: {}", path.string(), system_message());
      }
      file.write(source.text, path.native());
    }
  } catch (const Error& error) {
    stop_run(fmt::format("{}; set TMPDIR to a folder with more room", error.what()));
  }
}

}  // namespace ulpscope
