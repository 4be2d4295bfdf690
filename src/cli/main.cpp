#include <cxxabi.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "src/cli/command_line.h"
#include "src/cli/outputs.h"
#include "src/cli/signals.h"
#include "src/cli/status_line.h"
#include "src/cli/worker_mode.h"
#include "support/context.h"

namespace {

/// Otherwise the first file opened would take a closed stream's number, and receive its text.
void plug_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) {
      ::open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_RDWR);
    }
  }
}

void say_out_of_memory() {
  std::fputs("ulpscope: out of memory; allow more, or use fewer --threads\n", stderr);
}

/// Memory can run out where nothing may throw, as in taking a large JSON value apart.
void end_cleanly_when_out_of_memory() {
  static const std::terminate_handler usual = std::set_terminate([] {
    if (const auto* type = abi::__cxa_current_exception_type();
        type != nullptr && *type == typeid(std::bad_alloc)) {
      say_out_of_memory();
      std::_Exit(ulpscope::could_not_do_it);
    }
    usual();
  });
}

}  // namespace

int main(int argc, char** argv) {
  // Never destroyed, since a signal can come at any time.
  auto& context = *new ulpscope::Context;
  const ulpscope::UsingContext using_context(context);
  int status = ulpscope::could_not_do_it;
  try {
    plug_closed_streams();
    end_cleanly_when_out_of_memory();
    ulpscope::report_on_standard_error(context);
    context.worker = "/proc/self/exe";
    ulpscope::serve_if_worker(argc, argv);
    ulpscope::catch_interrupts(context);
    status = ulpscope::run_command_line(ulpscope::all_commands(), argc, argv);
  } catch (const std::bad_alloc&) {
    say_out_of_memory();
  } catch (const std::exception& error) {
    context.progress.finish();
    ulpscope::warn(error.what());
    ulpscope::write_failure_as_junit(error.what());
  }
  context.resources.clear();
  return status;
}
