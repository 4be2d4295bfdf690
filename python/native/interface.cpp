#include <thread>

#include "python/native/calls.h"
#include "python/native/python_words.h"
#include "python/native/requests.h"
#include "src/api/default_state.h"
#include "src/cli/status_line.h"
#include "src/output/json_mapping.h"
#include "src/targets/environment.h"
#include "support/error.h"

// The plain C functions that ulpscope/_engine.py calls. They know nothing of Python, so one library
// serves every version of it, and no exception leaves them.
namespace ulpscope::python {

enum class Ending : std::uint8_t { done, refused, out_of_memory };

/// One request, on a thread of its own. The caller's thread stays free to notice Ctrl-C, and its
/// rounding mode and flush-to-zero cannot reach the engine.
struct Job {
  Context context;
  Calls calls;
  Ending ending = Ending::done;
  std::string text;  // The answer, or the reason why there is none.
  std::thread thread;
};

namespace {

std::string answer_to(const std::string& json, Calls& calls) {
  Request request;
  read_json_text(json, "request", "", [&](const JsonIn& in) { read_json(in, request); });
  if (request.diff) {
    return answer(*request.diff);
  }
  if (request.distance) {
    return answer(*request.distance);
  }
  if (request.sweep) {
    return request.placement ? answer(*request.sweep, *request.placement, calls)
                             : signature_for(*request.sweep);
  }
  return request.report ? answer(*request.report) : std::string(program_version());
}

void work_on(Job& job, const std::string& json) {
  try {
    const v1::DefaultState state;
    const UsingContext using_context(job.context);
    report_on_standard_error(job.context);
    job.text = answer_to(json, job.calls);
  } catch (const std::bad_alloc&) {
    job.ending = Ending::out_of_memory;
  } catch (const std::exception& error) {
    job.ending = Ending::refused;
    job.text = with_keywords(error.what());
  }
  job.context.progress.finish();
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  job.calls.finish();
}

}  // namespace

extern "C" {

/// Null if there is no memory.
Job* ulpscope_open() {
  try {
    auto job = std::make_unique<Job>();
    job->context.cache.clear();  // Nothing is compiled, and a callable cannot be known again.
    return job.release();
  } catch (const std::exception&) {
    return nullptr;
  }
}

void ulpscope_start(Job* job, const char* request) {
  try {
    job->thread = std::thread(work_on, std::ref(*job), std::string(request));
  } catch (const std::exception&) {
    job->ending = Ending::out_of_memory;
    job->calls.finish();
  }
}

/// Returns the number of calls, which may be 0 after a short while, or -1 once the job has ended.
int ulpscope_wait(Job* job, Call* calls, int most) {
  const auto count =
      job->calls.take({calls, static_cast<std::size_t>(most)}, std::chrono::milliseconds(50));
  return count ? static_cast<int>(*count) : -1;
}

void ulpscope_answer(Job* job, std::uint64_t slot, const void* results) {
  job->calls.answer(slot, results);
}

int ulpscope_ending(const Job* job) { return static_cast<int>(job->ending); }

const char* ulpscope_text(const Job* job) { return job->text.c_str(); }

/// Stops the job if it still runs. Afterwards nothing refers to the caller's memory.
void ulpscope_close(Job* job) {
  job->context.stop_requested = true;
  job->calls.abandon();
  if (job->thread.joinable()) {
    job->thread.join();
  }
  delete job;
}

/// The linker puts this in the place of each function of the libraries that it leaves out.
[[noreturn]] void left_out_of_python() {
  throw Error(
      "only the ulpscope command reads this kind of file; in Python, give what h5py.File or "
      "another reader returns");
}
}

}  // namespace ulpscope::python
