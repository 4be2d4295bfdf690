#pragma once

#include "src/commands/audit/builds/function_sources.h"
#include "src/commands/audit/target_choice.h"

namespace ulpscope::audit {

struct FunctionJob {
  const FunctionSource& source;
  const FunctionRequest& request;
  const TargetChoice& targets;
  const Options& options;
  bool is_of_suite = false;  // One of many benchmarks, not all of which are expected to run.
  bool avoids_cuda = false;  // It calls something that CUDA's compiler has left out.
};

/// Finds, judges, explains and fixes, or else studies the flags, and adds it all to the record.
/// Throws `Error`, having added nothing, if the function cannot be audited.
void audit_function(const FunctionJob& job, Record& record, Progress& progress);

}  // namespace ulpscope::audit
