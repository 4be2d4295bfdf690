#include "src/commands/explain/real_arithmetic.h"

#include <algorithm>

#include "reference/measures.h"
#include "reference/precise.h"
#include "src/program/replay/intervals.h"

namespace ulpscope::explain {
namespace {

struct Enclosure {
  Real low;
  Real high;
  bool is_exact;
};

/// Of the whole expression. Empty unless it has finite bounds, or is exact.
std::optional<Enclosure> enclose(const Calculation& calculation,
                                 const std::vector<Expected>& as_written, long bits) {
  Intervals intervals(bits);
  std::vector<Intervals::Number> known;
  const auto is_as_written = [&](std::size_t operand) {
    const Real stored = decode(calculation.format_of(operand), as_written[operand].rounded.bits);
    return intervals.is_exact(known[operand]) &&
           intervals.compare(known[operand], intervals.exactly(stored)) == ir::equal;
  };
  for (const Node& node : calculation.expression().nodes) {
    // This gives a value also to what has a meaning only in a format, as nextafter has.
    if (const Real& unrounded = as_written[known.size()].exact;
        !unrounded.sticky && std::ranges::all_of(node.operands, is_as_written)) {
      known.push_back(intervals.exactly(unrounded));
      continue;
    }
    if (precise_formula(*node.operation) == nullptr) {
      return std::nullopt;
    }
    std::vector<Intervals::Number> operands;
    for (const auto operand : node.operands) {
      operands.push_back(known[operand]);
    }
    try {
      known.push_back(intervals.apply(*node.operation, operands));
    } catch (const ir::Remark&) {
      return std::nullopt;
    }
  }
  const auto whole = known.back();
  if (intervals.is_exact(whole)) {
    return Enclosure{intervals.value_of(whole), intervals.value_of(whole), true};
  }
  const auto [low, high] = intervals.ends_of(whole);
  if (!low.is_finite() || !high.is_finite()) {
    return std::nullopt;
  }
  return Enclosure{low, high, false};
}

}  // namespace

std::optional<Real> in_real_arithmetic(const Calculation& calculation) {
  const auto as_written = calculation.evaluate();
  if (calculation.steps().size() == 1) {
    return as_written.back().exact;
  }
  const Format& format = calculation.format_of(calculation.expression().root());
  const bool calls_library = std::ranges::any_of(calculation.steps(), [&](std::size_t index) {
    return is_approximated(calculation.node(index).operation->family);
  });
  const long most_bits = calls_library ? 4096 : 65536;
  for (long bits = 256; bits <= most_bits; bits *= 4) {
    const auto enclosure = enclose(calculation, as_written, bits);
    if (!enclosure) {
      continue;
    }
    const auto& [low, high, is_exact] = *enclosure;
    if (is_exact) {
      return low;
    }
    const auto rounded = [&](const Real& end) {
      return encode(format, end, calculation.rounding());
    };
    const bool straddles_zero = low.negative != high.negative || low.is_zero() || high.is_zero();
    if (same_value(format, rounded(low), rounded(high)) &&
        (straddles_zero || compare(low, high) == 0 || relative_error(low, high) < 0x1p-120)) {
      // With x/3*3 the bounds straddle a short number at every precision. It rounds as they do.
      Real value = high.negative ? low : high;
      if (straddles_zero) {
        value = Real::zero(high.negative);
      } else if (!value.sticky) {
        value = high.negative ? high : low;  // The outer end is exact, so nothing lies beyond it.
      }
      value.sticky = true;
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::explain
