// The worker for a user's kernel, or for a function that takes whole arrays.
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <vector>

#include "host_main.h"

// `places` has the address of each argument's bytes.
extern "C" void ulpscope_run(void* const* places, const void* launch);

extern "C" void ulpscope_exit(int status) { _exit(status); }

static long run_routine(const HostLaunch& launch) {
  std::vector<void*> places;
  for (int position = 0; position < launch.request.argument_count; ++position) {
    const WorkerArgument& one = launch.argument(position);
    places.push_back(launch.array(position));
    if (one.holder >= 0) {
      auto* const holder = static_cast<char*>(launch.array(static_cast<int>(one.holder)));
      memcpy(holder + one.offset_in_holder, &places.back(), sizeof(void*));
    }
  }
#ifdef _OPENMP
  // For a function, a block of several threads asks for that many of OpenMP's.
  static const int usual = omp_get_max_threads();
  omp_set_num_threads(launch.request.block[0] > 1 ? static_cast<int>(launch.request.block[0])
                                                  : usual);
#endif
#ifdef ULPSCOPE_KEEPS_STATE
  // A copy of this process shares the arguments, and takes all else that it changes with it.
  constexpr int has_returned = 113;
  const pid_t copy = fork();
  if (copy == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    ulpscope_run(places.data(), &launch);
    _exit(has_returned);
  }
  int status = 0;
  if (copy < 0 || waitpid(copy, &status, 0) != copy || WEXITSTATUS(status) != has_returned) {
    _exit(WIFSIGNALED(status) ? raise(WTERMSIG(status)) : WEXITSTATUS(status));
  }
#else
  ulpscope_run(places.data(), &launch);
#endif
  return 0;
}

int main(int argc, char** argv) {
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);  // It would print again in every launch.
  dup2(STDOUT_FILENO, STDERR_FILENO);
  return host_main(argc, argv, run_routine);
}
