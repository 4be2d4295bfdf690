#include "src/cli/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "support/leftovers.h"

namespace ulpscope {
namespace {

using namespace std::chrono_literals;

/// SIGXCPU announces the end of the processor time that a batch system allows.
constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP, SIGXCPU};

Context* context_to_stop = nullptr;
std::atomic<bool> user_insists;
sem_t signals_seen;

extern "C" void on_stopping_signal(int /*signal*/) {
  context_to_stop->stop_requested = true;
  sem_post(&signals_seen);
}

/// The signals that a person sends. The others come several times by themselves.
sigset_t users_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

/// While NVRTC compiles, it puts in its own handler for these signals, which exits at once. So
/// every thread blocks them, and this one passes them on as a signal that NVRTC leaves alone.
void relay_users_signals() {
  const auto signals = users_signals();
  for (int signal = 0; sigwait(&signals, &signal) == 0;) {
    user_insists = true;
    ::kill(::getpid(), SIGXCPU);
  }
}

/// A mapped page that its file no longer has cannot be reported by an exception.
extern "C" void end_on_truncation(int /*signal*/) {
  constexpr std::string_view message = "ulpscope: an input was truncated while it was being read\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(2);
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
      context_to_stop->warn("stopping; Ctrl-C again quits without saving");
    }
    std::this_thread::sleep_for(slice);
  }
  ::alarm(5);  // Even standard error or the disk may be what hangs.
  const Leftovers leftovers;
  context_to_stop->warn("interrupted, and quit without finishing the outputs");
  leftovers.clear();
  ::_exit(2);
}

}  // namespace

void catch_interrupts(Context& context) {
  context_to_stop = &context;
  sem_init(&signals_seen, 0, 0);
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

  // The handlers must run in a thread at work, to break into its system call.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(enforce_stop).detach();
  std::thread(relay_users_signals).detach();
  const auto relayed = users_signals();
  sigorset(&before, &before, &relayed);
  sigdelset(&before, SIGXCPU);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  std::signal(SIGBUS, end_on_truncation);
  context.may_map_files = true;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If our parent ignored it, every child would seem to succeed.
}

}  // namespace ulpscope
