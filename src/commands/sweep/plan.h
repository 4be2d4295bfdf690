#pragma once

#include <memory>
#include <optional>

#include "device/kernel.h"
#include "src/commands/sweep/input_space.h"
#include "src/commands/sweep/part.h"
#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/targets.h"
#include "src/commands/sweep/true_expression.h"

namespace ulpscope::sweep {

struct Options {
  Request request;
  bool all = false;
  std::optional<std::vector<const Operation*>> among;  // Limits `all` to these.
  std::string against;
  bool use_filter = true;
  std::uint64_t seed = 1;
  unsigned threads = 0;
  std::string baseline;  // A record's path. It supplies whatever is not given here.
  std::string checkpoint;
  bool resume = false;
  bool spread = false;
  std::optional<Part> shard;
  std::optional<SweepTarget> target;  // The caller's own, in place of those that `request` names.
};

struct SweepPlan {
  std::vector<Subject> subjects;
  Ranges ranges;
  std::shared_ptr<const UserFunction> user;
  std::shared_ptr<const TrueExpression> expression;  // It owns its subject's operation.
  bool exhaustive = false;

  bool tries_every_input(const Subject& subject) const {
    return exhaustive || InputSpace::is_enumerable(subject);
  }

  /// With the judges that a GPU needs for it.
  Kernel kernel_for(const Subject& subject, bool is_compared = false) const;
};

/// Throws for options that make no sense, before anything is built.
SweepPlan plan_sweep(const Options& options);

}  // namespace ulpscope::sweep
