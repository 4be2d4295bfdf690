#pragma once

#include <optional>

#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/swept_function.h"
#include "src/judge/bounds.h"

namespace ulpscope::sweep {

Witness witness_of(const Subject& subject, const Judged& judged);

/// A result with only its target, operation and formats filled in.
SweepResult blank_result(SweptFunction& swept);

/// The bound that applies: the intrinsic's, where fast math is seen to have put one in.
Accuracy accuracy_for(SweptFunction& swept);

/// Notes which of the judged inputs a bound is stated for.
class ReachTally {
 public:
  ReachTally(const Accuracy& accuracy, const Format& format)
      : accuracy_(accuracy), format_(format) {}

  /// False if one bound is stated for every input.
  bool is_needed() const;
  void add(std::span<const Bits> operands);

  /// Empty unless it is needed.
  std::optional<BoundReach> conclude(const std::optional<Judged>& worst) const;

 private:
  const Accuracy& accuracy_;
  const Format& format_;
  BoundReach reach_;
};

/// Adds `count` cases to the deviation that the judge finds in `witness`, one of them.
void add_deviation(SweepResult& result, SweptFunction& swept, const Judged& witness,
                   std::uint64_t count);

}  // namespace ulpscope::sweep
