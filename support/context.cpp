#include "support/context.h"

#include <fmt/core.h>

#include <csignal>
#include <utility>

#include "support/process.h"

namespace ulpscope {
namespace {

thread_local Context* context_in_use = nullptr;

}  // namespace

std::filesystem::path Context::usual_cache() {
  if (const auto chosen = environment_variable("ULPSCOPE_CACHE_DIR"); !chosen.empty()) {
    return chosen;
  }
  // The XDG Base Directory Specification has a relative path ignored.
  if (const std::filesystem::path base = environment_variable("XDG_CACHE_HOME");
      base.is_absolute()) {
    return base / "ulpscope";
  }
  std::error_code ignored;
  const std::filesystem::path home = environment_variable("HOME");
  return std::filesystem::is_directory(home, ignored) ? home / ".cache/ulpscope"
                                                      : std::filesystem::path();
}

UsingContext::UsingContext(Context& context) : outer_(std::exchange(context_in_use, &context)) {}

UsingContext::~UsingContext() { context_in_use = outer_; }

Context& current_context() {
  if (context_in_use != nullptr) {
    return *context_in_use;
  }
  thread_local Context own;
  return own;
}

bool interrupted() { return current_context().stop_requested; }

void throw_if_interrupted() {
  if (interrupted()) {
    throw Interrupted();
  }
}

void stop_run(std::string_view reason) {
  if (!current_context().stop_requested.exchange(true)) {
    warn(reason);
  }
  throw Interrupted();
}

void warn(std::string_view text) { current_context().warn(text); }

void stop_if_killed(std::string_view who, std::string_view ending) {
  for (const int signal : {SIGKILL, SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGXFSZ}) {
    if (ending.starts_with(fmt::format("killed by signal {} ", signal))) {
      stop_run(fmt::format("{} was {}{}", who, ending,
                           signal == SIGKILL ? ", perhaps for lack of memory" : ""));
    }
  }
}

}  // namespace ulpscope
