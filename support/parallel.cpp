#include "support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "support/context.h"

namespace ulpscope {

unsigned available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return std::max(1U, std::thread::hardware_concurrency());
  }
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

bool run_in_parallel(std::size_t count, unsigned threads,
                     const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  std::once_flag first_failure;
  std::exception_ptr failure;
  Context& context = current_context();
  const auto work = [&] {
    const UsingContext using_context(context);
    try {
      for (auto index = next++; index < count && !interrupted(); index = next++) {
        task(index);
        ++done;
      }
    } catch (const Interrupted&) {
      next = count;
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    const auto wanted = std::min<std::size_t>(threads == 0 ? available_cores() : threads, count);
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < wanted) {
        helpers.emplace_back(work);
      }
    } catch (const std::system_error&) {
      // A cap on memory or processes allows no more, so those that started do it all.
    }
    work();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  return done == count;
}

}  // namespace ulpscope
