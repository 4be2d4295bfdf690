#include "device/host/worker_link.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "support/context.h"
#include "support/error.h"

namespace ulpscope {

FileDescriptor memory_file(std::string_view contents) {
  FileDescriptor file(::memfd_create("ulpscope", MFD_CLOEXEC));
  if (!file.is_open()) {
    stop_run("cannot create a file in memory: " + system_message());
  }
  try {
    file.write(contents, "a file in memory");
  } catch (const Error& error) {
    stop_run(error.what());
  }
  return file;
}

WorkerLink::WorkerLink(std::vector<std::string> command, std::size_t shared_bytes,
                       std::vector<Process::Redirection> redirections,
                       const std::vector<std::string>& settings)
    : shared_bytes_(shared_bytes) {
  const auto shared = memory_file("");
  std::array<int, 2> ends{};
  if (::ftruncate(shared.number(), static_cast<off_t>(shared_bytes)) != 0 ||
      ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    stop_run("cannot connect to a worker process: " + system_message());
  }
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor theirs(ends[1]);
  void* memory =
      ::mmap(nullptr, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, shared.number(), 0);
  if (memory == MAP_FAILED) {
    stop_run("cannot share memory with a worker process: " + system_message());
  }
  memory_.reset(static_cast<std::byte*>(memory),
                [=](std::byte* start) { ::munmap(start, shared_bytes); });
  command.insert(command.end(), {std::to_string(theirs.number()), std::to_string(shared.number())});
  // A descriptor redirected to itself stays open in the child. What the child prints must not
  // reach standard output, which may be carrying JSON.
  redirections.insert(redirections.end(), {{theirs.number(), theirs.number()},
                                           {shared.number(), shared.number()},
                                           {STDERR_FILENO, STDOUT_FILENO}});
  process_ = std::make_unique<Process>(command, redirections, settings);
}

void WorkerLink::ask(std::span<const std::byte> request, std::span<std::byte> reply,
                     std::chrono::seconds limit) {
  ::send(socket_.number(), request.data(), request.size(), MSG_NOSIGNAL);
  if (!wait_until_readable(socket_, std::chrono::steady_clock::now() + limit)) {
    throw Error("the code under test gave no answer in {} s", limit.count());
  }
  if (::recv(socket_.number(), reply.data(), reply.size(), 0) != std::ssize(reply)) {
    const auto ending = process_->wait();
    stop_if_killed("a worker process", ending);
    throw Error("the code under test ended: {}", ending.empty() ? "exit status 0" : ending);
  }
}

}  // namespace ulpscope
