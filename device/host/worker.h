#pragma once

#include <cstddef>
#include <memory>

#include "device/host/worker_link.h"
#include "device/kernel.h"

namespace ulpscope {

/// How a worker is started.
struct Launcher {
  std::vector<std::string> runner{};       // Such as an emulator, which takes the program's name.
  std::vector<std::string> environment{};  // NAME=VALUE entries.
};

/// One running copy of kernels/host_worker.cpp.
class Worker {
 public:
  /// `has_threads` says that the code may start some.
  Worker(const FileDescriptor& executable, const Launcher& launcher, bool has_threads);

  /// Throws `Error` if the process ends, or gives no answer within $ULPSCOPE_TIMEOUT seconds (60
  /// unless set). The worker is then of no further use.
  KernelOutput run(const Kernel& kernel, const Cases& cases, bool with_flags);

  void run_consecutive(const Kernel& kernel, std::uint32_t first, std::span<std::uint32_t> results);

  /// What it runs with, for `LoadedCode`.
  std::string account();

 private:
  void ask(const Kernel& kernel, std::size_t count, long first_input, bool with_flags);

  WorkerLink link_;
  bool has_threads_;
};

}  // namespace ulpscope
