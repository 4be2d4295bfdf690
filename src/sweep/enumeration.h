#pragma once

#include <functional>
#include <memory>

#include "src/sweep/checkpoint.h"
#include "src/sweep/input_space.h"
#include "src/sweep/specimen.h"

namespace ulpscope {

struct EnumerationPlan {
  std::optional<ValueRange> range;
  std::optional<double> max_ulp;
  bool use_filter = true;
  std::uint64_t seed = 1;
  unsigned threads = 0;
};

/// Takes every input of one function through each of its `specimens`, going on from `checkpoint`.
/// `advanced` receives each share of the work done. Throws `Interrupted` with the progress saved.
FunctionOutcome enumerate(const std::vector<std::unique_ptr<Specimen>>& specimens,
                          const EnumerationPlan& plan, Checkpoint& checkpoint,
                          const std::function<void(double)>& advanced);

}  // namespace ulpscope
