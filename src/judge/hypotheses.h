#pragma once

#include <span>
#include <vector>

#include "device/mode.h"
#include "device/model/tensor_core.h"
#include "reference/evaluate.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// One way in which a target might compute a subject.
struct Hypothesis {
  Causes causes{};
  Formula formula = nullptr;
  Departures departures{};
  Rounding rounding = Rounding::nearest;
  const TensorCore* tensor_core = nullptr;
};

/// The hypotheses for one subject on one target, those with the fewest causes first.
class Hypotheses {
 public:
  /// Several may give the same bits for a case, as fusing and a wider format often do. Those that
  /// agree with the target's canary and documentation are the likely ones.
  Hypotheses(const Subject& subject, Traits seen, Causes allowed);

  /// The causes of the first hypothesis whose replay gives `got`; empty if none does.
  Causes replay_likely(std::span<const Bits> operands, const Expected& expected, Bits got) const;
  Causes replay_unlikely(std::span<const Bits> operands, const Expected& expected, Bits got) const;

 private:
  Causes first_to_give(const std::vector<Hypothesis>& hypotheses, std::span<const Bits> operands,
                       const Expected& expected, Bits got) const;

  Subject subject_;
  std::vector<Hypothesis> likely_;
  std::vector<Hypothesis> unlikely_;
};

/// The format to which the canary saw a product's operands narrowed, or null.
const Format* narrowing_seen(Traits seen);

bool has_subnormal(const Format& format, std::span<const Bits> operands);

}  // namespace ulpscope
