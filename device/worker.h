#pragma once

#include "device/launch.h"
#include "support/process.h"

namespace ulpscope {

/// A file that lives in memory and has no name in any folder.
FileDescriptor memory_file(std::string_view contents);

/// Our side of kernels/host_protocol.h. One thread at a time may use it.
///
/// A process that crashes, hangs or is interrupted is killed, and the next request starts another.
class Worker {
 public:
  /// The descriptors of the socket and of the memory are added to `command`. `settings` are
  /// NAME=VALUE entries of the environment.
  explicit Worker(std::vector<std::string> command, std::vector<std::string> settings = {},
                  std::vector<Process::Redirection> redirections = {});

  bool is_running() const { return process_ != nullptr; }
  /// Starts the process if there is none, and does not wait for it to be ready.
  void start();
  /// Gives the process a moment to end by itself, as a profiler or a sanitizer that follows it
  /// needs.
  void dismiss();

  /// The start of the shared memory. It stays valid for as long as this object.
  std::span<std::byte> memory(std::size_t bytes);

  /// Throws `Error` if the request fails, and `NoAnswer` after `limit`.
  WorkerReply ask(WorkerRequest request, std::chrono::seconds limit);

  std::string describe(std::chrono::seconds limit);

  /// `request` holds what `launch` does not say. Resident memory must be a `WorkerMemory`.
  LaunchResult run(const Launch& launch, WorkerRequest request, std::chrono::seconds limit);

 private:
  WorkerReply exchange(const WorkerRequest& request, std::chrono::seconds limit);
  std::string text_of(const WorkerReply& reply);

  std::vector<std::string> command_;
  std::vector<std::string> settings_;
  std::vector<Process::Redirection> redirections_;
  FileDescriptor shared_;
  std::size_t shared_bytes_ = 0;
  std::vector<std::shared_ptr<std::byte>> mappings_;  // Each has all that the one before it has.
  FileDescriptor socket_;
  std::unique_ptr<Process> process_;
};

/// Resident memory that a worker knows by a number.
class WorkerMemory : public DeviceMemory {
 public:
  virtual std::uint64_t number() const = 0;
};

}  // namespace ulpscope
