#pragma once

#include <functional>
#include <memory>

#include "src/commands/sweep/checkpoint.h"
#include "src/commands/sweep/input_space.h"
#include "src/commands/sweep/part.h"
#include "src/commands/sweep/swept_function.h"

namespace ulpscope::sweep {

struct EnumerationPlan {
  Ranges ranges;
  std::optional<double> max_ulp;
  bool use_filter = true;
  std::uint64_t seed = 1;
  unsigned threads = 0;
  Part part{};
  bool says_how_long = false;
  std::uint64_t most_in_small_blocks = usual_most_in_small_blocks;
};

/// Takes every input of one function through each of its `builds`, going on from `checkpoint`.
/// `advanced` receives each share of the work done. Throws `Interrupted` with the progress saved.
/// One part of several takes only its stripes. It returns their summaries, and results that hold
/// nothing but a count of cases or a failure.
FunctionProgress enumerate(const std::vector<std::unique_ptr<SweptFunction>>& builds,
                           const EnumerationPlan& plan, Checkpoint& checkpoint,
                           const std::function<void(double)>& advanced);

/// Joins what `enumerate` returned to each of the parts, in their order.
FunctionOutcome conclude_parts(const std::vector<std::unique_ptr<SweptFunction>>& builds,
                               const EnumerationPlan& plan,
                               const std::vector<FunctionProgress>& parts);

}  // namespace ulpscope::sweep
