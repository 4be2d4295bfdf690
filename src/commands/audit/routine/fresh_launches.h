#pragma once

#include "src/commands/audit/routine/measuring.h"

namespace ulpscope::audit {

/// Tests tolerances and fixes on inputs that played no part in finding them.
class FreshLaunches {
 public:
  /// `model` is a trial of the shape to use. If its lengths vary with the inputs, each launch is
  /// tried on the model first.
  FreshLaunches(const Setting& setting, const Trial& model, bool do_lengths_vary,
                std::uint64_t count)
      : setting_(setting), model_(model), do_lengths_vary_(do_lengths_vary), count_(count) {}

  /// One for each output of the side that differs, from `seen`, and widened until it holds. Outputs
  /// for which none holds, or only one as large as their usual values, are left out.
  std::vector<OutputTolerance> tolerances(std::size_t side, std::map<std::size_t, Deviation> seen);

  /// `changes` is by side.
  AuditFix fix(std::size_t side, const std::vector<FlagChange>& changes);

 private:
  /// Calls `visit(shape, data by version)` for each of the next launches. Returns how many.
  template <class Visit>
  std::uint64_t for_next_launches(const Visit& visit);

  const Setting& setting_;
  const Trial& model_;
  bool do_lengths_vary_;
  std::uint64_t count_;
  std::uint64_t next_ = first_fresh_draw;
};

}  // namespace ulpscope::audit
