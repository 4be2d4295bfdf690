#pragma once

#include <span>
#include <vector>

#include "reference/evaluate.h"
#include "src/judge/replays.h"

namespace ulpscope {

/// Adds to `all` what each of a cause's variations makes of its first hypothesis, which is the code
/// as written, or with `combines` of each of its hypotheses.
void add_hypotheses(std::vector<Hypothesis>& all, Cause cause,
                    std::span<const Variation> variations, bool combines);

/// The hypotheses for one subject on one target, those with the fewest causes first.
class Hypotheses {
 public:
  /// Several may give the same bits for a case, as fusing and a wider format often do. Those that
  /// agree with the target's canary and documentation are the likely ones.
  Hypotheses(const Subject& subject, Traits seen, Causes allowed);

  /// The causes of the first hypothesis whose replay gives `got`; empty if none does.
  Causes replay_likely(std::span<const Bits> operands, const Expected& expected, Bits got) const;
  Causes replay_unlikely(std::span<const Bits> operands, const Expected& expected, Bits got) const;

  /// Forgets the unlikely hypotheses with `cause` that would not give `got`.
  void rule_out(Cause cause, std::span<const Bits> operands, const Expected& expected, Bits got);

 private:
  Causes first_to_give(const std::vector<Hypothesis>& hypotheses, std::span<const Bits> operands,
                       const Expected& expected, Bits got) const;

  Subject subject_;
  std::vector<Hypothesis> likely_;
  std::vector<Hypothesis> unlikely_;
};

bool has_subnormal(const Format& format, std::span<const Bits> operands);

}  // namespace ulpscope
