#include "support/interrupt.h"

#include <fmt/core.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "support/leftovers.h"
#include "support/mishap.h"

namespace ulpscope {
namespace {

using namespace std::chrono_literals;

/// SIGXCPU announces the end of the processor time that a batch system allows.
constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP, SIGXCPU};

std::atomic<bool> stop_requested;
std::atomic<bool> user_insists;
sem_t signals_seen;

extern "C" void on_stopping_signal(int signal) {
  if (signal == SIGINT || signal == SIGTERM) {  // The others come several times by themselves.
    user_insists = true;
  }
  stop_requested = true;
  sem_post(&signals_seen);
}

/// Ends the program if it does not stop by itself.
void enforce_stop() {
  constexpr auto slice = 50ms;
  constexpr auto echo = 250ms;  // timeout(1) signals the process, and then its group.
  constexpr auto notice = 2s;
  constexpr auto patience = 30s;
  while (sem_wait(&signals_seen) != 0) {
  }
  std::this_thread::sleep_for(echo);
  user_insists = false;
  for (auto waited = echo; waited < patience && !user_insists; waited += slice) {
    if (waited == notice && ::isatty(STDERR_FILENO) != 0) {
      warn("stopping; Ctrl-C again quits without saving");
    }
    std::this_thread::sleep_for(slice);
  }
  ::alarm(5);  // Even standard error or the disk may be what hangs.
  const Leftovers leftovers;
  warn("interrupted, and quit without finishing the outputs");
  leftovers.clear_and_exit(2);
}

}  // namespace

void catch_interrupts() {
  sem_init(&signals_seen, 0, 0);
  // The signals must reach a thread at work, to break into its system call.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(enforce_stop).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  for (const int signal : stopping_signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) {
      continue;  // Started by nohup.
    }
    action = {};
    action.sa_handler = on_stopping_signal;
    sigaction(signal, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If our parent ignored it, every child would seem to succeed.
}

bool interrupted() { return stop_requested; }

void throw_if_interrupted() {
  if (interrupted()) {
    throw Interrupted();
  }
}

void stop_for_mishap(std::string_view reason) {
  if (!stop_requested.exchange(true)) {
    warn(reason);
  }
  throw Interrupted();
}

void warn(std::string_view text) {
  const char* erase_progress = ::isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "";
  std::fputs(fmt::format("{}ulpscope: {}\n", erase_progress, text).c_str(), stderr);
}

void stop_if_killed(std::string_view who, std::string_view ending) {
  for (const int signal : {SIGKILL, SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGXFSZ}) {
    if (ending.starts_with(fmt::format("killed by signal {} ", signal))) {
      stop_for_mishap(fmt::format("{} was {}{}", who, ending,
                                  signal == SIGKILL ? ", perhaps for lack of memory" : ""));
    }
  }
}

}  // namespace ulpscope
