#include "device/opencl/worker.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>
#include <optional>

#include "device/cache.h"
#include "device/opencl/runtime.h"
#include "support/error.h"

namespace ulpscope::opencl {
namespace {

bool can_serve = false;

class Server {
 public:
  Server(std::size_t device, std::span<std::byte> memory) : device_(device), memory_(memory) {}

  Reply answer(const Request& request) {
    try {
      return carry_out(request);
    } catch (const std::exception& error) {
      const std::string_view message = error.what();
      return {true, message.copy(text(), memory_.size())};
    }
  }

 private:
  char* text() const { return reinterpret_cast<char*>(memory_.data()); }

  Session& session() {
    return session_ ? *session_ : session_.emplace(find_devices().at(device_).handle);
  }

  Reply carry_out(const Request& request) {
    Reply reply;
    switch (request.kind) {
      case Request::list:
        for (const Device& device : find_devices()) {
          std::memcpy(&memory_[reply.bytes], &device.info, sizeof device.info);
          reply.bytes += sizeof device.info;
        }
        break;
      case Request::build: {
        const std::string options = text();
        session().build(request.program, options,
                        std::string_view(text(), request.bytes).substr(options.size() + 1));
        break;
      }
      case Request::write:
        reply.seconds = session().write(request.buffers[0], memory_.first(request.bytes));
        break;
      case Request::read:
        reply.seconds = session().read(request.buffers[0], memory_.first(request.bytes));
        break;
      case Request::launch:
        reply.seconds = session().launch(request);
        break;
      case Request::release:
        session().release(request.program, request.buffers[0]);
        break;
    }
    return reply;
  }

  std::size_t device_;
  std::span<std::byte> memory_;
  std::optional<Session> session_;
};

/// PoCL offers no device unless it can write to a cache, which it would seek in the home folder.
std::vector<std::string> driver_settings() {
  if (!environment_variable("POCL_CACHE_DIR").empty()) {
    return {};
  }
  auto folder = cache_folder();
  if (::access(folder.c_str(), W_OK) != 0) {
    static const TemporaryDirectory for_this_run;
    folder = for_this_run.path();
  }
  return {"POCL_CACHE_DIR=" + (folder / "pocl").string()};
}

}  // namespace

void serve_if_worker(int argc, const char* const* argv) {
  can_serve = true;
  if (argc != 5 || std::string_view(argv[1]) != worker_argument) {
    return;
  }
  ::prctl(PR_SET_NAME, "ulpscope-opencl");
  const int socket = std::atoi(argv[3]);
  void* memory =
      ::mmap(nullptr, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, std::atoi(argv[4]), 0);
  Server server(static_cast<std::size_t>(std::atoi(argv[2])),
                {static_cast<std::byte*>(memory), shared_bytes});
  Request request{};
  for (bool is_open = memory != MAP_FAILED;
       is_open && ::read(socket, &request, sizeof request) == sizeof request;) {
    const Reply reply = server.answer(request);
    is_open = ::write(socket, &reply, sizeof reply) == sizeof reply;
  }
  ::_exit(0);  // Drivers are known to crash in their exit handlers.
}

std::unique_ptr<WorkerLink> start_worker(int device) {
  if (!can_serve) {
    throw Error("this program did not call opencl::serve_if_worker");
  }
  return std::make_unique<WorkerLink>(
      std::vector<std::string>{"/proc/self/exe", worker_argument, std::to_string(device)},
      shared_bytes, std::vector<Process::Redirection>{}, driver_settings());
}

}  // namespace ulpscope::opencl
