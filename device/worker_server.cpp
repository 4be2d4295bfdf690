#include <map>

#include "device/kernels/worker_loop.h"
#include "device/worker_context.h"
#include "support/context.h"

namespace ulpscope {
namespace {

WorkerReply reply_with_text(WorkerReply::Status status, std::string_view text,
                            std::span<std::byte> shared) {
  const auto bytes = text.copy(reinterpret_cast<char*>(shared.data()), shared.size());
  return {status, static_cast<long>(bytes), 0};
}

WorkerReply reply_after(double seconds) {
  return {WorkerReply::done, 0, static_cast<long>(seconds * 1e9)};
}

class DeviceServer {
 public:
  DeviceServer(std::unique_ptr<DeviceContext> (*open)(int), int number)
      : open_(open), number_(number) {
    context_.warn = [this](std::string_view text) { warning_ = text; };
    try {
      device();  // That takes a while, in which ulpscope can compile.
    } catch (const std::exception&) {
      return;  // The first request tries again, and reports the failure.
    }
  }

  WorkerReply answer(const WorkerRequest& request, std::span<std::byte> shared) {
    try {
      return carry_out(request, shared);
    } catch (const Interrupted&) {
      return reply_with_text(WorkerReply::stopped, warning_, shared);
    } catch (const std::bad_alloc&) {
      return reply_with_text(WorkerReply::stopped, "a worker process is out of memory", shared);
    } catch (const std::exception& error) {
      return reply_with_text(WorkerReply::failed, error.what(), shared);
    }
  }

 private:
  DeviceContext& device() {
    if (!device_) {
      device_ = open_(number_);
    }
    return *device_;
  }

  DeviceMemory& memory(std::uint64_t object) {
    if (!memories_.contains(object)) {
      throw Error("the device's memory was lost in an earlier failure");
    }
    return *memories_[object];
  }

  Launch launch_in(const WorkerRequest& request, std::span<std::byte> shared) {
    // ulpscope keeps the time, since only it can end a launch.
    constexpr std::chrono::hours no_limit{24 * 365};
    Launch launch{.entry = reinterpret_cast<const char*>(shared.data()),
                  .grid = {request.grid[0], request.grid[1], request.grid[2]},
                  .block = {request.block[0], request.block[1], request.block[2]},
                  .shared_bytes = static_cast<std::size_t>(request.shared_bytes),
                  .limit = no_limit};
    const auto* table =
        reinterpret_cast<const WorkerArgument*>(shared.data() + request.arguments_offset);
    for (const WorkerArgument& one : std::span(table, table + request.argument_count)) {
      launch.arguments.push_back(
          {.kind = one.kind,
           .bytes = {shared.data() + one.offset, static_cast<std::size_t>(one.bytes)},
           .number = one.number,
           .memory = one.kind == ArgumentKind::resident ? &memory(one.memory) : nullptr,
           .variable =
               one.variable == 0 ? "" : reinterpret_cast<const char*>(&shared[one.variable])});
      if (one.holder >= 0) {
        launch.arguments.back().address_place = {static_cast<std::size_t>(one.holder),
                                                 static_cast<std::size_t>(one.offset_in_holder)};
      }
    }
    return launch;
  }

  WorkerReply carry_out(const WorkerRequest& request, std::span<std::byte> shared) {
    const auto bytes = static_cast<std::size_t>(request.bytes);
    switch (request.kind) {
      case WorkerRequest::launch:
        return reply_after(code_.at(request.object)->run(launch_in(request, shared)).seconds);
      case WorkerRequest::describe:
        return reply_with_text(WorkerReply::done, device().describe(), shared);
      case WorkerRequest::upload:
        return reply_after(memory(request.object).write(shared.first(bytes)));
      case WorkerRequest::download:
        return reply_after(memory(request.object).read(shared.first(bytes)));
      case WorkerRequest::load:
        code_[request.object] =
            device().load({reinterpret_cast<const char*>(shared.data()), bytes});
        break;
      case WorkerRequest::allocate:
        memories_[request.object] = device().allocate(bytes);
        break;
      case WorkerRequest::release:
        code_.erase(request.object);
        memories_.erase(request.object);
        break;
    }
    return reply_after(0);
  }

  Context context_;
  UsingContext using_context_{context_};
  std::string warning_;
  std::unique_ptr<DeviceContext> (*open_)(int);
  int number_;
  std::unique_ptr<DeviceContext> device_;
  std::map<std::uint64_t, std::unique_ptr<Executable>> code_;
  std::map<std::uint64_t, std::unique_ptr<DeviceMemory>> memories_;
};

}  // namespace

void serve_device(std::unique_ptr<DeviceContext> (*open)(int), int number, int socket,
                  int memory_file) {
  // Never destroyed, since a driver may wait for ever for a kernel that still runs.
  auto& server = *new DeviceServer(open, number);
  serve_requests(socket, memory_file, [&](const WorkerRequest& request, unsigned char* shared) {
    return server.answer(request,
                         std::as_writable_bytes(std::span(shared, shared + request.memory_bytes)));
  });
}

}  // namespace ulpscope
