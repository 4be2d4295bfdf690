#include "support/interrupt.h"

#include <atomic>
#include <csignal>

namespace ulpscope {
namespace {

std::atomic<bool> stop_requested;

extern "C" void request_stop(int /*signal*/) { stop_requested = true; }

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) {
      continue;  // Started by nohup.
    }
    action = {};
    action.sa_handler = request_stop;
    sigaction(signal, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

bool interrupted() { return stop_requested; }

void throw_if_interrupted() {
  if (interrupted()) {
    throw Interrupted();
  }
}

}  // namespace ulpscope
