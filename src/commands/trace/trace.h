#pragma once

#include "src/commands/trace/record/record.h"
#include "support/context.h"

namespace ulpscope::trace {

struct Options {
  Request request;
  /// Where the program's standard output goes in the first run.
  int program_output = 1;
  bool keeps_steps = false;  // In the record, for a later --baseline.
  /// Given the .npz file of --save-launch. Returns the name under which it was kept, if it was.
  std::function<std::optional<std::string>(std::string_view)> save{};
};

/// Runs the user's program several times, and compares what each launch wrote.
Record run(const Options& options, Context& context);

}  // namespace ulpscope::trace
