#pragma once

#include "src/commands/audit/routine/measuring.h"
#include "src/program/routine/run/exact_run.h"

namespace ulpscope::audit {

/// Some outputs of one launch, with their exact values in every version.
class Judgement {
 public:
  enum class Outcome : std::uint8_t {
    unknown,  // Such as where both give NaN.
    agree,
    agree_but_for_literals,
    first_undefined,    // They differ where the first version meets a NaN, or gives an infinity.
    hangs_on_literals,  // They differ, but a branch is within the rounding of a literal.
    differ,
  };

  /// `order` is as in `Launch`.
  Judgement(const Setting& setting, const Trial& trial, std::vector<Entry> chosen,
            bool are_a_sample, std::uint64_t order = 0);

  /// Whether every version has its values.
  bool is_complete() const;
  /// Whether a version works on the bits of a computed number. Its exact values may then be far
  /// from those that it is meant to have.
  bool relies_on_bits() const;

  /// Of that version against the first. `place` is in `entries`.
  Outcome outcome(std::size_t version, std::size_t place) const;

  /// Whether the result is further from the exact value than rounding can take it.
  bool is_astray(std::size_t version, std::size_t place, const Real& result) const;

  std::vector<Entry> entries;
  bool is_sample;
  std::vector<std::unique_ptr<routine::ExactRun>> runs;  // By version.
};

/// Judges all `outputs` if that takes about `budget` floating-point steps or fewer. Otherwise it
/// judges a sample, which includes the `suspects`.
Judgement judge_within(const Setting& setting, const Trial& trial,
                       const std::vector<Entry>& outputs, const std::vector<Entry>& suspects,
                       std::uint64_t budget);

/// The floating-point steps of the version that has the most.
std::uint64_t arithmetic_of(const Trial& trial);

}  // namespace ulpscope::audit
