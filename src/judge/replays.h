#pragma once

#include <functional>
#include <vector>

#include "device/model/tensor_core.h"
#include "reference/operation.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// Which product a sum takes in, where it has two.
enum class Fusion : std::uint8_t { none, left, right };

/// One way in which a target might compute a result.
struct Hypothesis {
  Causes causes{};
  Formula formula = nullptr;     // Of a single operation.
  Fusion fusion = Fusion::none;  // Of an expression, which has no one formula.
  Departures departures{};
  Rounding rounding = Rounding::nearest;
  const TensorCore* tensor_core = nullptr;
};

/// One change that a cause can make to a hypothesis.
struct Variation {
  std::function<void(Hypothesis&)> apply;
};
using Variations = std::vector<Variation>;

/// The format to which the canary saw a product's operands narrowed, or null.
const Format* narrowing_seen(Traits seen);

/// The variations of each cause that can be replayed. The table of causes refers to them.
namespace replays {

Variations flushed_input(const Subject& subject, Traits seen);
Variations flushed_result(const Subject& subject, Traits seen);
Variations unfused_fma(const Subject& subject, Traits seen);
Variations truncated_product(const Subject& subject, Traits seen);
Variations contraction(const Subject& subject, Traits seen);
Variations excess_precision(const Subject& subject, Traits seen);
Variations reassociation(const Subject& subject, Traits seen);
Variations flushed_reciprocal(const Subject& subject, Traits seen);
Variations reciprocal(const Subject& subject, Traits seen);
Variations finite_math(const Subject& subject, Traits seen);
Variations signed_zero(const Subject& subject, Traits seen);
Variations saturation(const Subject& subject, Traits seen);
Variations narrowed_operands(const Subject& subject, Traits seen);
Variations truncated_accumulation(const Subject& subject, Traits seen);
Variations missing_rounding_mode(const Subject& subject, Traits seen);

}  // namespace replays
}  // namespace ulpscope
