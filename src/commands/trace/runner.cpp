#include "src/commands/trace/runner.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <thread>

#include "device/cuda/gpu.h"
#include "device/cuda/nvrtc.h"
#include "device/embedded_file.h"
#include "device/library_candidates.h"
#include "src/commands/trace/untraced.h"
#include "src/targets/choice.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* library_name = "ulpscope-trace.so";
constexpr std::chrono::milliseconds slice{10};
constexpr int slices_between_looks =
    4;  // A process takes longer to start and end its use of a GPU.

/// Empty if there is none. The program may still bring its own.
std::string find_cupti() {
  try {
    const auto library = load_nvidia_library(
        "ULPSCOPE_CUPTI",
        {"libcupti.so.13", "libcupti.so.12", "/usr/local/cuda/extras/CUPTI/lib64/libcupti.so"},
        "CUPTI was not found where ULPSCOPE_CUPTI says");
    Dl_info file{};
    ::dladdr(library["cuptiSubscribe"].address, &file);
    return fs::absolute(file.dli_fname);
  } catch (const Error&) {
    if (!environment_variable("ULPSCOPE_CUPTI").empty()) {
      throw;
    }
    return "";
  }
}

std::vector<std::string> settings_for(const fs::path& folder) {
  const std::string library = folder.parent_path() / library_name;
  std::vector<std::string> settings{"CUDA_INJECTION64_PATH=" + library,
                                    fmt::format("{}={}", folder_variable, folder.string())};
  // JAX would take most of the GPU as one allocation, all of which each launch could reach.
  for (const auto& [name, value] :
       {std::pair<const char*, std::string>{"NVTX_INJECTION64_PATH", library},
        {"XLA_PYTHON_CLIENT_ALLOCATOR", "platform"}}) {
    if (environment_variable(name).empty()) {
      settings.push_back(fmt::format("{}={}", name, value));
    }
  }
  return settings;
}

Orders orders_in(const fs::path& folder) {
  Orders orders;
  read_file(folder / orders_name).copy(reinterpret_cast<char*>(&orders), sizeof orders);
  return orders;
}

/// A traced process holds a lock on its log.
bool has_running_process(const fs::path& folder) {
  for (const auto& file : fs::directory_iterator(folder)) {
    const FileDescriptor log(::open(file.path().c_str(), O_RDWR | O_CLOEXEC));
    if (log.is_open() && ::lockf(log.number(), F_TEST, 0) != 0) {
      return true;
    }
  }
  return false;
}

template <class Condition>
bool wait_until(const Condition& condition, std::chrono::seconds limit) {
  for (const auto deadline = Clock::now() + limit; !condition() && Clock::now() < deadline;) {
    std::this_thread::sleep_for(slice);
  }
  return condition();
}

std::string last_words_in(const fs::path& file) {
  const auto lines = fs::file_size(file) <= 64 * mebibyte ? split(read_file(file), "\n")
                                                          : std::vector<std::string>{};
  return lines.empty() ? "" : fmt::format(", after printing '{}'", excerpt(lines.back()));
}

}  // namespace

Runner::Runner(std::vector<std::string> command, Environment& environment)
    : command_(std::move(command)), input_(folder_.path() / "input") {
  if (const auto other = environment_variable("CUDA_INJECTION64_PATH"); !other.empty()) {
    throw Error("another profiler is in trace's place: CUDA_INJECTION64_PATH is set to {}", other);
  }
  cupti_ = find_cupti();
  write_file(folder_.path() / library_name, injected_library());
  why_no_gpu_ = obstacle_in([] { Gpu::open(0); });
  if (why_no_gpu_.empty()) {
    compile_kernels(environment);
  }
}

void Runner::compile_kernels(Environment& environment) {
  std::set<int> capabilities;
  for (std::size_t number = 0; number < Gpu::count(); ++number) {
    capabilities.insert(Gpu::open(static_cast<int>(number)).capability());
  }
  for (const int capability : capabilities) {
    write_file(folder_.path() / fmt::format("{}.cubin", capability),
               nvrtc::compile({embedded_file("trace_kernels.cu"), embedded_file("trace_layout.h")},
                              nvrtc::options_for(capability, {})));
  }
  const int capability = Gpu::open(0).capability();
  environment.capability = fmt::format("{}.{}", capability / 10, capability % 10);
  environment.driver = Gpu::driver_version();
  environment.toolkit = nvrtc::version();
}

/// Returns how it ended, or nothing for success.
std::string Runner::run_to_end(const RunPlan& plan, const fs::path& folder) {
  const auto errors = folder_.path() / "errors";
  std::vector<Process::Redirection> streams{{input_.restart(), STDIN_FILENO}};
  const FileDescriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  const FileDescriptor kept(::open(errors.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  streams.push_back({plan.output.value_or(nowhere.number()), STDOUT_FILENO});
  if (!plan.output) {
    streams.push_back({kept.number(), STDERR_FILENO});
  }
  Process process(command_, streams, settings_for(folder));

  Progress& progress = current_context().progress;
  progress.begin(plan.activity, time_of_first_ / slice + 1);
  const auto began = Clock::now();
  std::string untraced;
  for (std::int64_t shown = 0, slices = 0; !process.has_ended(); ++slices) {
    if (untraced.empty() && slices % slices_between_looks == 0) {
      untraced = untraced_process_in(process.id(), folder.parent_path() / library_name);
    }
    if (interrupted() || (plan.limit && Clock::now() - began > *plan.limit)) {
      ::kill(-process.id(), SIGINT);
      wait_until([&] { return process.has_ended(); }, std::chrono::seconds(2));
      return interrupted() ? "was interrupted" : "took too long, and was stopped";
    }
    input_.feed(slice);
    // The first run, whose time is not known yet, has the terminal for itself.
    if (const auto done = std::min<Clock::duration>(Clock::now() - began, time_of_first_) / slice;
        done > shown) {
      progress.advance(done - std::exchange(shown, done));
    }
  }
  progress.finish();
  if (const auto ending = process.wait(); !ending.empty()) {
    return fmt::format("failed ({}){}", ending, interrupted() ? "" : last_words_in(errors));
  }
  if (!untraced.empty()) {
    return fmt::format(
        "started {} without passing on its environment, so that its use of the GPU was not "
        "observed",
        excerpt(untraced));
  }
  const bool have_all_ended = wait_until(
      [&] { return interrupted() || !has_running_process(folder); }, std::chrono::seconds(30));
  return have_all_ended && !interrupted() ? "" : "left a process behind that still uses CUDA";
}

Recording Runner::run(RunPlan plan) {
  const auto folder = fs::absolute(folder_.path()) / plan.name;
  fs::create_directory(folder);
  cupti_.copy(plan.orders.cupti.data(), plan.orders.cupti.size() - 1);
  write_file(folder / orders_name,
             {reinterpret_cast<const char*>(&plan.orders), sizeof plan.orders});

  const auto began = Clock::now();
  const auto ending = run_to_end(plan, folder);
  Context unstoppable;  // What was observed is read even after Ctrl-C.
  const UsingContext reading(unstoppable);
  Recording recording = read_recording(folder);
  if (!ending.empty()) {
    recording.failures.insert(recording.failures.begin(), "the program " + ending);
  }
  for (auto process = orders_in(folder).processes; process > 0; --process) {
    if (!fs::exists(folder / fmt::format("{}.log", process))) {
      add_once(recording.failures, "a process could not write its log");
    }
  }
  if (time_of_first_.count() == 0) {
    time_of_first_ = std::chrono::ceil<std::chrono::seconds>(Clock::now() - began);
  }
  fs::remove_all(folder);
  return recording;
}

}  // namespace ulpscope::trace
