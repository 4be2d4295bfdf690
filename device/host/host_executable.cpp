#include "device/host/host_executable.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <set>

#include "device/embedded_file.h"
#include "device/host/loaded_code.h"
#include "device/worker.h"
#include "support/once.h"

namespace ulpscope {
namespace {

/// The names with the prefix of the vector function ABI. There a small letter follows it and names
/// the instruction set. The guard of a static variable has the same prefix, and then a capital.
std::vector<std::string> vector_symbols(const std::string& program) {
  std::set<std::string> names;
  for (auto start = program.find("_ZGV"); start != std::string::npos;
       start = program.find("_ZGV", start + 1)) {
    const auto end = program.find_first_of(std::string_view("@\0", 2), start);
    if (const char isa = program[start + 4]; isa >= 'a' && isa <= 'z') {
      names.insert(program.substr(start, end - start));
    }
  }
  return {names.begin(), names.end()};
}

bool mentions_any(const std::string& program, std::initializer_list<const char*> names) {
  return std::ranges::any_of(
      names, [&](const char* name) { return program.find(name) != std::string::npos; });
}

class HostExecutable : public Executable {
 public:
  HostExecutable(const std::string& program, Launcher launcher,
                 std::function<void(Executable&)> trial)
      : program_(memory_file(program)),
        launcher_(std::move(launcher)),
        trial_(std::move(trial)),
        vector_math_(vector_symbols(program)),
        has_threads_(mentions_any(
            program, {"GOMP_", "__kmpc_", "pthread_create", "thrd_create", "_M_start_thread"})),
        may_open_libraries_(mentions_any(program, {"dlopen", "dlmopen"})) {}

  LaunchResult run(const Launch& launch) override {
    WorkerRequest request{};
    request.has_threads = has_threads_ ? 1 : 0;
    auto worker = take_worker();
    auto result = worker->run(launch, request, launch.limit_or(answer_limit()));
    put_back(std::move(worker));
    return result;
  }

  std::vector<std::string> vector_math() const override { return vector_math_; }

  std::string c_library() override { return loaded().c_library; }

  std::string loaded_digest() override {
    const LoadedCode& code = loaded();
    if (may_open_libraries_ && trial_) {
      tried_.run([&] { trial_(*this); });
    }
    const std::lock_guard lock(mutex_);
    if (digest_.empty()) {
      digest_ = code.digest(read_file(path()));
    }
    return digest_;
  }

 private:
  std::string path() const { return fmt::format("/proc/self/fd/{}", program_.number()); }

  /// Starts a worker only if none has run, since after Ctrl-C none can be started.
  const LoadedCode& loaded() {
    if (std::unique_lock lock(mutex_); !loaded_) {
      lock.unlock();
      put_back(take_worker());
    }
    return *loaded_;
  }

  void put_back(std::unique_ptr<Worker> worker) {
    const auto account = may_open_libraries_ ? worker->describe(answer_limit()) : "";
    const std::lock_guard lock(mutex_);
    if (loaded_->add_libraries(account)) {
      digest_.clear();
    }
    // This bounds the processes and descriptors that dozens of modules hold on a large machine.
    constexpr std::size_t most_kept = 16;
    if (idle_.size() < most_kept) {
      idle_.push_back(std::move(worker));
    }
  }

  std::unique_ptr<Worker> take_worker() {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      auto worker = std::move(idle_.back());
      idle_.pop_back();
      return worker;
    }
    auto command = launcher_.runner;
    command.push_back(path());
    auto worker = std::make_unique<Worker>(
        command, launcher_.environment,
        std::vector<Process::Redirection>{{program_.number(), program_.number()}});
    if (!loaded_) {
      loaded_.emplace(worker->describe(answer_limit()));
      may_open_libraries_ = may_open_libraries_ || loaded_->has_unusual_library();
    }
    return worker;
  }

  FileDescriptor program_;
  Launcher launcher_;
  std::function<void(Executable&)> trial_;
  Once tried_;
  std::vector<std::string> vector_math_;
  bool has_threads_;
  std::atomic<bool> may_open_libraries_;  // If so, a worker is asked again after each launch.
  std::mutex mutex_;
  std::string digest_;
  std::optional<LoadedCode> loaded_;  // The first worker is asked before it runs anything.
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace

std::vector<SourceFile> host_main_sources() {
  return {embedded_file("host_main.h"), embedded_file("host_account.h"),
          embedded_file("host_flushing.h"), embedded_file("host_protocol.h"),
          embedded_file("worker_loop.h")};
}

std::unique_ptr<Executable> load_on_host(const std::string& program, Launcher launcher,
                                         std::function<void(Executable&)> trial) {
  return std::make_unique<HostExecutable>(program, std::move(launcher), std::move(trial));
}

}  // namespace ulpscope
