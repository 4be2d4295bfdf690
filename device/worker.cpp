#include "device/worker.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "support/context.h"

namespace ulpscope {
namespace {

/// Enough for any batch of cases. Pages that no request touches cost nothing.
constexpr std::size_t first_shared_bytes = 8 * mebibyte;

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Lays out a launch after its entry's name: the table of arguments, the notes, and the arrays.
/// Returns the bytes that all of it takes.
std::size_t lay_out(const Launch& launch, WorkerRequest& request,
                    std::vector<WorkerArgument>& table) {
  std::size_t end = rounded_up(launch.entry.size() + 1, alignof(WorkerArgument));
  const auto take = [&](std::size_t bytes) {
    return static_cast<long>(std::exchange(end, end + bytes));
  };
  request.arguments_offset = take(launch.arguments.size() * sizeof(WorkerArgument));
  request.notes_offset = take(launch.with_flags || launch.patience_seconds != 0 ? launch.cases : 0);
  std::vector<long> names;
  for (const Argument& one : launch.arguments) {
    names.push_back(one.variable.empty() ? 0 : take(one.variable.size() + 1));
  }
  end = rounded_up(end, 4096);
  for (const Argument& one : launch.arguments) {
    const auto* memory = dynamic_cast<const WorkerMemory*>(one.memory);
    if (one.memory != nullptr && memory == nullptr) {
      throw Error("a launch was given the memory of another device");
    }
    table.push_back({one.kind, take(one.bytes.empty() && !one.is_array() ? 0 : one.room()),
                     std::ssize(one.bytes),
                     one.format != nullptr ? static_cast<long>(one.format->storage_bytes()) : 0,
                     one.number, memory != nullptr ? memory->number() : 0, names[table.size()],
                     one.address_place ? static_cast<long>(one.address_place->argument) : -1,
                     one.address_place ? static_cast<long>(one.address_place->offset) : 0});
  }
  return end;
}

/// The cases that a loop runs beyond the end of an array repeat the last one. Whatever an earlier
/// launch left there might make the code under test crash or hang.
void send_array(const Argument& array, std::byte* place) {
  if (array.bytes.empty()) {
    return;
  }
  std::memcpy(place, array.bytes.data(), array.bytes.size());
  const std::size_t width = array.format != nullptr ? array.format->storage_bytes() : 0;
  std::byte* const end = place + array.bytes.size();
  for (std::size_t spare = 0; spare < whole_vector_cases * width; spare += width) {
    std::memcpy(end + spare, end - width, width);
  }
}

}  // namespace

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

Worker::Worker(std::vector<std::string> command, std::vector<std::string> settings,
               std::vector<Process::Redirection> redirections)
    : command_(std::move(command)),
      settings_(std::move(settings)),
      redirections_(std::move(redirections)),
      shared_(memory_file("")) {
  memory(first_shared_bytes);
}

std::span<std::byte> Worker::memory(std::size_t bytes) {
  if (bytes > shared_bytes_) {
    const std::size_t size = std::max(bytes, 2 * shared_bytes_);
    void* start = MAP_FAILED;
    if (::ftruncate(shared_.number(), static_cast<off_t>(size)) == 0) {
      start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, shared_.number(), 0);
    }
    if (start == MAP_FAILED) {
      stop_run("cannot share memory with a worker process: " + system_message());
    }
    mappings_.emplace_back(static_cast<std::byte*>(start),
                           [size](std::byte* mapped) { ::munmap(mapped, size); });
    shared_bytes_ = size;
  }
  return {mappings_.back().get(), bytes};
}

void Worker::start() {
  if (is_running()) {
    return;
  }
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    stop_run("cannot connect to a worker process: " + system_message());
  }
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor theirs(ends[1]);
  auto command = command_;
  command.insert(command.end(),
                 {std::to_string(theirs.number()), std::to_string(shared_.number())});
  // A descriptor redirected to itself stays open in the child. What the child prints must not
  // reach standard output, which may be carrying JSON.
  auto redirections = redirections_;
  redirections.insert(redirections.end(), {{theirs.number(), theirs.number()},
                                           {shared_.number(), shared_.number()},
                                           {STDERR_FILENO, STDOUT_FILENO}});
  process_ = std::make_unique<Process>(command, redirections, settings_);
}

void Worker::dismiss() {
  if (is_running() && ::shutdown(socket_.number(), SHUT_WR) == 0) {
    pollfd closing{socket_.number(), POLLIN, 0};
    ::poll(&closing, 1, /*milliseconds*/ 200);
  }
  process_.reset();
}

WorkerReply Worker::exchange(const WorkerRequest& request, std::chrono::seconds limit) {
  ::send(socket_.number(), &request, sizeof request, MSG_NOSIGNAL);
  if (!wait_until_readable(socket_, std::chrono::steady_clock::now() + limit)) {
    throw NoAnswer(limit);
  }
  WorkerReply reply{};
  if (::recv(socket_.number(), &reply, sizeof reply, 0) != sizeof reply) {
    const auto ending = process_->wait();
    stop_if_killed("a worker process", ending);
    throw Error("the code under test ended: {}", ending.empty() ? "exit status 0" : ending);
  }
  if (reply.status == WorkerReply::unmapped) {
    stop_run("a worker process has no room for the memory that it shares with ulpscope");
  }
  if (reply.status == WorkerReply::stopped) {
    stop_run(text_of(reply));
  }
  // A kernel's fault spoils a GPU's context for good. Code that does not load harms nothing.
  if (reply.status != WorkerReply::done && request.kind != WorkerRequest::load) {
    throw Error("{}", text_of(reply));
  }
  return reply;
}

WorkerReply Worker::ask(WorkerRequest request, std::chrono::seconds limit) {
  start();
  request.memory_bytes = static_cast<long>(shared_bytes_);
  WorkerReply reply{};
  try {
    reply = exchange(request, limit);
  } catch (...) {
    process_.reset();
    throw;
  }
  if (reply.status != WorkerReply::done) {
    throw Error("{}", text_of(reply));
  }
  return reply;
}

std::string Worker::text_of(const WorkerReply& reply) {
  const auto bytes = memory(std::min(static_cast<std::size_t>(reply.bytes), shared_bytes_));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string Worker::describe(std::chrono::seconds limit) {
  WorkerRequest request{};
  request.kind = WorkerRequest::describe;
  return text_of(ask(request, limit));
}

LaunchResult Worker::run(const Launch& launch, WorkerRequest request, std::chrono::seconds limit) {
  request.kind = WorkerRequest::launch;
  std::ranges::copy(std::array{launch.grid.x, launch.grid.y, launch.grid.z}, request.grid);
  std::ranges::copy(std::array{launch.block.x, launch.block.y, launch.block.z}, request.block);
  request.shared_bytes = static_cast<long>(launch.shared_bytes);
  request.argument_count = std::ssize(launch.arguments);
  request.cases = static_cast<long>(launch.cases);
  request.rounding = static_cast<int>(launch.rounding);
  request.with_flags = launch.with_flags ? 1 : 0;
  request.patience_microseconds = static_cast<long>(launch.patience_seconds * 1e6);

  std::vector<WorkerArgument> table;
  std::byte* const shared = memory(lay_out(launch, request, table)).data();
  std::memcpy(shared, launch.entry.c_str(), launch.entry.size() + 1);
  std::ranges::copy(std::as_bytes(std::span(table)), shared + request.arguments_offset);
  for (std::size_t position = 0; position < table.size(); ++position) {
    if (launch.arguments[position].is_sent()) {
      send_array(launch.arguments[position], shared + table[position].offset);
    }
    if (const auto& name = launch.arguments[position].variable; !name.empty()) {
      std::memcpy(shared + table[position].variable, name.c_str(), name.size() + 1);
    }
  }

  const WorkerReply reply = ask(request, limit);

  for (std::size_t position = 0; position < table.size(); ++position) {
    if (const Argument& one = launch.arguments[position]; one.is_returned() && !one.bytes.empty()) {
      std::memcpy(one.bytes.data(), shared + table[position].offset, one.bytes.size());
    }
  }
  LaunchResult result{static_cast<double>(reply.nanoseconds) * 1e-9};
  if (reply.bytes != 0) {
    const auto* notes = reinterpret_cast<const std::uint8_t*>(shared + request.notes_offset);
    (launch.patience_seconds != 0 ? result.endings : result.flags)
        .assign(notes, notes + launch.cases);
  }
  return result;
}

}  // namespace ulpscope
