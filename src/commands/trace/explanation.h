#pragma once

#include "src/commands/trace/comparison.h"

// Why two runs part.
namespace ulpscope::trace {

/// What else is known of the step at which two runs part.
struct Evidence {
  bool is_against_baseline = false;
  bool has_varied = false;      // When it was launched again from the same memory.
  const Step* third = nullptr;  // The same step in a further run.
};

struct Explanation {
  std::string cause;  // As docs/trace.md lists them.
  std::optional<std::size_t> source;
};

/// `comparison` must have a parting.
Explanation explain(const Comparison& comparison, const Recording& first, const Recording& other,
                    const Evidence& evidence);

}  // namespace ulpscope::trace
