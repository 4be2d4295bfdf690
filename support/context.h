#pragma once

#include <atomic>
#include <exception>
#include <filesystem>
#include <functional>
#include <string_view>

#include "support/inputs.h"
#include "support/progress.h"
#include "support/resources.h"

namespace ulpscope {

/// What one run of an engine has from its caller besides the request. Runs with different contexts
/// know nothing of each other, so they can follow one another or run side by side in one process.
struct Context {
  /// $ULPSCOPE_CACHE_DIR, or else ulpscope in $XDG_CACHE_HOME or ~/.cache. Empty if there is none.
  static std::filesystem::path usual_cache();

  /// Any thread, or a signal handler, may set this. The engine then returns what it has done.
  std::atomic<bool> stop_requested = false;
  Progress progress{};
  /// Told of trouble that must be known before the work ends. Any thread may call it.
  std::function<void(std::string_view)> warn = [](std::string_view /*text*/) {};
  /// Where compiled code and checkpoints are kept. If it is empty, nothing is.
  std::filesystem::path cache = usual_cache();
  /// The ulpscope program, which also serves as the worker process of a GPU or an OpenCL device.
  std::filesystem::path worker{};
  /// Mapping large files is quicker than reading them, but a file that shrinks meanwhile raises
  /// SIGBUS. So this is for a caller that handles that signal.
  bool may_map_files = false;
  InputFiles inputs{};
  Resources resources{};
};

/// Makes `context` this thread's own while the object lives. Every engine begins with one, so that
/// the code below it need not pass the context along. So must every thread that an engine starts.
class UsingContext {
 public:
  explicit UsingContext(Context& context);
  UsingContext(const UsingContext&) = delete;
  UsingContext& operator=(const UsingContext&) = delete;
  ~UsingContext();

 private:
  Context* outer_;
};

/// Outside any engine, a thread has a default context of its own.
Context& current_context();

/// Unwinds a piece of work after Ctrl-C. It is no `Error`, so that nothing blames it on a target.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

bool interrupted();
void throw_if_interrupted();

void warn(std::string_view text);

/// For trouble that lies with the machine, such as a full disk, which as an `Error` would be taken
/// for a result of the code under test. Warns of `reason` and stops the run as Ctrl-C does, so that
/// what is done is kept. Throws `Interrupted`.
[[noreturn]] void stop_run(std::string_view reason);

/// Calls `stop_run` if `ending`, from `Process::wait`, is a signal that `who` does not bring on
/// itself.
void stop_if_killed(std::string_view who, std::string_view ending);

}  // namespace ulpscope
