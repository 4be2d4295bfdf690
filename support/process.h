#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

#include "support/files.h"

namespace ulpscope {

/// A running program, started with no shell. It leads a process group of its own, so Ctrl-C does
/// not reach it and its descendants end with it.
class Process {
 public:
  struct Redirection {
    int ours;
    int theirs;
  };

  /// `settings` are NAME=VALUE entries that override the inherited environment.
  /// It works in `folder`, if there is one.
  Process(const std::vector<std::string>& command, const std::vector<Redirection>& redirections,
          const std::vector<std::string>& settings = {}, const std::filesystem::path& folder = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }

  /// Waits for the end. Returns "" for success, else how it ended.
  std::string wait();

  /// Whether `wait` would return at once.
  bool has_ended() const;

  /// After `wait`: the processor time that it and the children that it waited for have used.
  double cpu_seconds() const { return cpu_seconds_; }

 private:
  pid_t id_ = -1;
  double cpu_seconds_ = 0;
};

/// False if `deadline` passes before `file` has data or is closed. Throws on Ctrl-C.
bool wait_until_readable(const FileDescriptor& file,
                         std::chrono::steady_clock::time_point deadline);

struct Completed {
  std::string failure;  // Empty on success.
  std::string output;   // Standard output and standard error together.
};

Completed run_to_completion(const std::vector<std::string>& command, std::chrono::seconds limit,
                            const std::vector<std::string>& settings = {},
                            const std::filesystem::path& folder = {});

/// Makes this process run `command`. Returns only by throwing.
[[noreturn]] void become(const std::vector<std::string>& command);

/// The file that running `name` would start, or an empty path.
std::filesystem::path find_program(const std::string& name);

/// The variable's value; empty if it is unset.
std::string environment_variable(const char* name);

}  // namespace ulpscope
