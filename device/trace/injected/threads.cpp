#include "device/trace/injected/threads.h"

#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <utility>

namespace ulpscope::trace {
namespace {

namespace fs = std::filesystem;

constexpr const char* tasks = "/proc/self/task";  // It has a link for each thread.

std::string name_of_task(const fs::path& task) {
  std::string name;
  std::ifstream(task / "comm") >> name;
  return name;
}

std::vector<pid_t> listed_threads(bool with_drivers) {
  const auto program = name_of_task("/proc/self");
  std::vector<pid_t> threads;
  for (const fs::path& task : fs::directory_iterator(tasks)) {
    if (const auto name = name_of_task(task);
        with_drivers || name == program || !name.starts_with("cuda")) {
      threads.push_back(std::stoi(task.filename()));
    }
  }
  return threads;
}

}  // namespace

OtherThreads::OtherThreads(bool with_drivers)
    : with_drivers_(with_drivers),
      count_(fs::hard_link_count(tasks)),
      threads_(listed_threads(with_drivers)),
      at_start_(nanoseconds()) {}

bool OtherThreads::have_run() {
  if (!have_run_) {
    const auto count = fs::hard_link_count(tasks);
    const bool are_others =
        std::exchange(count_, count) != count && listed_threads(with_drivers_) != threads_;
    have_run_ = are_others || !at_start_ || nanoseconds() != at_start_;
  }
  return have_run_;
}

/// Nothing if one has ended. The process's own clock would lag behind a thread that is running.
std::optional<std::uint64_t> OtherThreads::nanoseconds() const {
  constexpr clockid_t of_one_thread = 6;  // As pthread_getcpuclockid marks a clock.
  std::uint64_t sum = 0;
  const pid_t own = ::gettid();
  for (const pid_t thread : threads_) {
    timespec time{};
    if (thread != own && ::clock_gettime(~thread * 8 | of_one_thread, &time) != 0) {
      return std::nullopt;
    }
    sum += time.tv_sec * std::uint64_t{1'000'000'000} + time.tv_nsec;
  }
  return sum;
}

}  // namespace ulpscope::trace
