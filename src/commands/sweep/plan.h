#pragma once

#include <memory>
#include <optional>

#include "device/kernel.h"
#include "src/commands/sweep/input_space.h"
#include "src/commands/sweep/part.h"
#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/targets.h"

namespace ulpscope::sweep {

struct Options {
  Request request;
  bool all = false;
  std::optional<std::vector<const Operation*>> among;  // Limits `all` to these.
  std::string against;
  bool use_filter = true;
  std::uint64_t seed = 1;
  unsigned threads = 0;
  std::string checkpoint;
  bool resume = false;
  bool spread = false;
  std::optional<Part> shard;
  std::optional<SweepTarget> target;  // The caller's own, in place of those that `request` names.
};

struct SweepPlan {
  std::vector<Subject> subjects;
  std::optional<ValueRange> range;
  std::shared_ptr<const UserFunction> user;

  Kernel kernel_for(const Subject& subject) const;
};

/// Throws for options that make no sense, before anything is built.
SweepPlan plan_sweep(const Options& options);

}  // namespace ulpscope::sweep
