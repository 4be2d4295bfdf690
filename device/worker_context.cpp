#include "device/worker_context.h"

#include <atomic>
#include <cstring>
#include <mutex>
#include <set>

#include "device/worker.h"
#include "support/context.h"

namespace ulpscope {
namespace {

/// For all but launches. OpenCL compiles its code as it loads it.
constexpr std::chrono::seconds driver_limit{600};

WorkerRequest request_about(std::uint64_t object, WorkerRequest::Kind kind, std::size_t bytes = 0) {
  WorkerRequest request{};
  request.kind = kind;
  request.object = object;
  request.bytes = static_cast<long>(bytes);
  return request;
}

class WorkerContext : public DeviceContext, public std::enable_shared_from_this<WorkerContext> {
 public:
  WorkerContext(std::vector<std::string> command, std::vector<std::string> settings,
                std::chrono::seconds usual_limit)
      : worker_(std::move(command), std::move(settings)), usual_limit_(usual_limit) {
    worker_.start();
  }
  WorkerContext(const WorkerContext&) = delete;
  WorkerContext& operator=(const WorkerContext&) = delete;
  ~WorkerContext() override { worker_.dismiss(); }

  std::unique_ptr<Executable> load(const std::string& code) override {
    auto loaded = std::make_unique<Code>(shared_from_this(), code);
    const auto lock = take_turn();
    load_if_absent(loaded->object, code);
    return loaded;
  }

  std::unique_ptr<DeviceMemory> allocate(std::size_t bytes) override {
    auto memory = std::make_unique<Memory>(shared_from_this());
    const auto lock = take_turn();
    worker_.ask(request_about(memory->object, WorkerRequest::allocate, bytes), driver_limit);
    held_.insert(memory->object);
    return memory;
  }

  std::span<std::byte> staging() override {
    const auto lock = take_turn();
    return worker_.memory(staging_bytes);
  }

  std::string describe() override {
    const auto lock = take_turn();
    return worker_.describe(driver_limit);
  }

 private:
  /// Owns something in the worker.
  struct Handle {
    explicit Handle(std::shared_ptr<WorkerContext> owner)
        : context(std::move(owner)), object(++context->last_object_) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { context->release(object); }

    std::shared_ptr<WorkerContext> context;
    std::uint64_t object;
  };

  struct Code : Executable, Handle {
    Code(std::shared_ptr<WorkerContext> owner, std::string text)
        : Handle(std::move(owner)), code(std::move(text)) {}

    LaunchResult run(const Launch& launch) override {
      const auto lock = context->take_turn();
      context->load_if_absent(object, code);
      return context->worker_.run(launch, request_about(object, WorkerRequest::launch),
                                  launch.limit_or(context->usual_limit_));
    }

    std::string code;
  };

  struct Memory : WorkerMemory, Handle {
    using Handle::Handle;

    std::uint64_t number() const override { return object; }

    double write(std::span<const std::byte> bytes) override {
      const auto lock = context->take_turn();
      copy(context->worker_.memory(bytes.size()), bytes);
      return transfer(WorkerRequest::upload, bytes.size());
    }

    double read(std::span<std::byte> bytes) override {
      const auto lock = context->take_turn();
      const auto shared = context->worker_.memory(bytes.size());
      const double seconds = transfer(WorkerRequest::download, bytes.size());
      copy(bytes, shared);
      return seconds;
    }

    double transfer(WorkerRequest::Kind kind, std::size_t bytes) const {
      const auto reply = context->worker_.ask(request_about(object, kind, bytes), driver_limit);
      return static_cast<double>(reply.nanoseconds) * 1e-9;
    }
  };

  /// Bytes that are in the staging memory are already where they belong.
  static void copy(std::span<std::byte> to, std::span<const std::byte> from) {
    if (!from.empty() && to.data() != from.data()) {
      std::memmove(to.data(), from.data(), from.size());
    }
  }

  std::unique_lock<std::mutex> take_turn() {
    std::unique_lock lock(mutex_);
    if (!worker_.is_running()) {
      held_.clear();
    }
    return lock;
  }

  void load_if_absent(std::uint64_t object, const std::string& code) {
    if (!held_.contains(object)) {
      throw_if_interrupted();
      copy(worker_.memory(code.size()), std::as_bytes(std::span(code)));
      worker_.ask(request_about(object, WorkerRequest::load, code.size()), driver_limit);
      held_.insert(object);
    }
  }

  void release(std::uint64_t object) noexcept {
    const auto lock = take_turn();
    try {
      if (held_.erase(object) != 0) {
        worker_.ask(request_about(object, WorkerRequest::release), driver_limit);
      }
    } catch (const std::exception&) {
      return;  // The worker has been killed, which releases everything.
    }
  }

  std::mutex mutex_;
  Worker worker_;
  std::chrono::seconds usual_limit_;
  std::set<std::uint64_t> held_;  // By the process that is running.
  std::atomic<std::uint64_t> last_object_ = 0;
};

}  // namespace

std::shared_ptr<DeviceContext> open_in_worker(const std::string& platform, int number,
                                              std::chrono::seconds usual_limit,
                                              std::vector<std::string> settings) {
  const auto& program = current_context().worker;
  if (program.empty()) {
    throw Error("{} needs the ulpscope program as a worker, and the context has no path for it",
                platform);
  }
  return std::make_shared<WorkerContext>(
      std::vector<std::string>{program, std::string(worker_option), platform,
                               std::to_string(number)},
      std::move(settings), usual_limit);
}

}  // namespace ulpscope
