// Runs a user's function case by case, so that a crash or an endless loop ends one case only.
#pragma once

#include <fcntl.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host_main.h"

#define ULPSCOPE_GUARD

static sigjmp_buf guard_exit;
static volatile long current_case;
static volatile long case_at_last_tick;
static volatile long ticks_left;  // Until the rest of a slow batch is left undone.
static unsigned char* volatile endings_in_child;
static volatile bool is_guarding;
enum : int { child_is_done = 77, child_left_a_case };

static void leave_case(int signal) {
  if (signal == SIGVTALRM && case_at_last_tick != current_case) {
    case_at_last_tick = current_case;
    ticks_left = ticks_left - 1;
    return;
  }
  const int ending = signal == SIGVTALRM ? int{case_timed_out} : signal;
  if (endings_in_child != nullptr) {
    endings_in_child[current_case] = static_cast<unsigned char>(ending);
    _exit(child_left_a_case);
  }
  siglongjmp(guard_exit, ending);
}

// The user's source calls this in place of exit, which would end all cases.
extern "C" __attribute__((weak, used)) void ulpscope_exit(
    int status) {  // NOLINT(misc-definitions-in-headers)
  if (is_guarding) {
    leave_case(case_exited);
  }
  _exit(status);
}

static bool install_guard() {
  static char stack[1 << 16];  // The function may have overflowed its own.
  const stack_t alternative = {stack, 0, sizeof stack};
  sigaltstack(&alternative, nullptr);
  struct sigaction action = {};
  action.sa_handler = leave_case;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  const int signals[] = {SIGVTALRM, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  for (const int signal : signals) {
    sigaction(signal, &action, nullptr);
  }
  // Whatever the function prints, it would print a million times.
  const int nowhere = open("/dev/null", O_WRONLY);
  return dup2(nowhere, STDOUT_FILENO) >= 0 && dup2(nowhere, STDERR_FILENO) >= 0;
}

static void tick_every(long microseconds) {
  const timeval period = {microseconds / 1000000, microseconds % 1000000};
  const itimerval timer = {period, period};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

template <class Kernel>
static void run_cases_left(Kernel kernel, const HostCases& cases) {
  for (long i = current_case; i < cases.count && ticks_left > 0; ++i) {
    current_case = i;
    cases.run_one(kernel, i);
    cases.notes[i] = case_finished;
  }
}

template <class Kernel>
static void run_in_place(Kernel kernel, const WorkerRequest& request, const HostCases& cases) {
  fenv_t environment;  // A signal handler starts with a fresh one, and leaves it behind.
  fegetenv(&environment);
  volatile int time_outs = 0;
  if (const int ending = sigsetjmp(guard_exit, 1)) {
    fesetenv(&environment);
    cases.notes[current_case] = static_cast<unsigned char>(ending);
    time_outs = time_outs + (ending == case_timed_out ? 1 : 0);
    current_case = time_outs < most_time_outs ? current_case + 1 : cases.count;
  } else {
    tick_every(request.patience_microseconds);
  }
  run_cases_left(kernel, cases);
  tick_every(0);
}

// After a jump out of a parallel region, OpenMP would run all later ones on one thread. So code
// with threads runs in a child, which ends with the case that it cannot finish.
template <class Kernel>
static void run_in_children(Kernel kernel, const WorkerRequest& request, const HostCases& cases) {
  unsigned char* const endings = cases.notes;
  for (int time_outs = 0; current_case < cases.count && time_outs < most_time_outs;) {
    const pid_t child = fork();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      endings_in_child = endings;
      tick_every(request.patience_microseconds);
      run_cases_left(kernel, cases);
      _exit(child_is_done);
    }
    int status = 0;
    const int code = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)
                         ? WEXITSTATUS(status)
                         : EXIT_FAILURE;
    if (code == child_is_done) {
      return;
    }
    if (code != child_left_a_case) {
      _exit(code);
    }
    for (; current_case < cases.count && endings[current_case] != case_not_run;
         current_case = current_case + 1) {
      time_outs += endings[current_case] == case_timed_out ? 1 : 0;
    }
  }
}

template <class Kernel>
static void run_guarded(Kernel kernel, const WorkerRequest& request, const HostCases& cases) {
  __attribute__((unused)) static const bool installed = install_guard();
  memset(cases.notes, case_not_run, cases.count);
  current_case = 0;
  case_at_last_tick = -1;
  ticks_left = 4 + 2000000 / request.patience_microseconds;
  is_guarding = true;
  if (request.has_threads != 0) {
    run_in_children(kernel, request, cases);
  } else {
    run_in_place(kernel, request, cases);
  }
  is_guarding = false;
}
