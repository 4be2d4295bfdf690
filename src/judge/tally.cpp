#include "src/judge/tally.h"

#include <algorithm>
#include <bit>

namespace ulpscope {

double complexity(const Format& format, std::span<const Bits> operands, const Real& result) {
  // The weights favour short significands near 1. Zeros are spared in a dot product, where they
  // stand for terms that need not be read.
  constexpr double per_set_bit = 30;
  constexpr double per_special = 400;
  const double per_zero = operands.size() > 4 ? 0 : 200;
  const auto distance_from_one = [&](const Real& value) -> double {
    if (value.is_finite_nonzero()) {
      return std::min(std::abs(value.exponent), 20000);
    }
    return value.is_zero() ? per_zero : per_special;
  };
  double cost = 2 * distance_from_one(result);
  for (const Bits operand : operands) {
    const Real value = decode(format, operand);
    const int set_bits = std::popcount(static_cast<std::uint64_t>(value.significand >> 64)) +
                         std::popcount(static_cast<std::uint64_t>(value.significand));
    cost += per_set_bit * set_bits + distance_from_one(value) + (value.negative ? 0.5 : 0) +
            (value.is_signalling() ? 10 * per_special : 0);
  }
  return cost;
}

void Tally::merge(const Tally& other) {
  cases += other.cases;
  uncertain += other.uncertain;
  misrounded += other.misrounded;
  max_ulp_error = std::max(max_ulp_error, other.max_ulp_error);
  max_ulp_distance = std::max(max_ulp_distance, other.max_ulp_distance);
  worst.merge(other.worst);
  was_substituted = was_substituted || other.was_substituted;
  for (std::size_t cause = 0; cause < cause_count; ++cause) {
    by_cause[cause].count += other.by_cause[cause].count;
    by_cause[cause].undocumented += other.by_cause[cause].undocumented;
    by_cause[cause].witness.merge(other.by_cause[cause].witness);
  }
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    by_kind[kind] += other.by_kind[kind];
  }
}

}  // namespace ulpscope
