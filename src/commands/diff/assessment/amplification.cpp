#include "src/commands/diff/assessment/amplification.h"

#include "src/commands/diff/assessment/patterns.h"

namespace ulpscope::diff {
namespace {

/// In a narrower type, amplified rounding is as large as any fault.
bool has_room(const Compared& compared, const Noise& noise) {
  return noise.step <= 0x1p-23 && compared.has_scale() && compared.scan.worst_absolute &&
         compared.sample.data.size() >= 32;
}

}  // namespace

bool lie_on_a_coarse_grid(const Compared& compared, const Noise& noise) {
  if (!has_room(compared, noise)) {
    return false;
  }
  const Values values =
      those_of(compared.sample.data, [](const Value& value) { return value.lesser_size() > 0; });
  const double grid = quantile_of(values, 0.1, [](const Value& value) {
    return std::min(lowest_bit_of(value.a), lowest_bit_of(value.b));
  });
  // Counts and the levels of an image are on a grid too.
  return grid >= 8 * noise.step * noise.data_size && grid < std::min(1.0, noise.data_size / 256) &&
         quantile_of(values, 0.5, std::mem_fn(&Value::distance)) <= noise.limits.usual * grid &&
         compared.furthest().distance() <= noise.limits.gross * grid;
}

bool may_be_roots_of_remainders(const Compared& compared, const Noise& noise,
                                const Outliers& outliers) {
  if (!has_room(compared, noise) || outliers.examples.empty()) {
    return false;
  }
  const double root = std::sqrt(noise.step) * noise.data_size;
  const auto is_root = [&](const Value& value) { return value.size() <= 8 * root; };
  const auto is_negative = [](const Value& value) { return std::min(value.a, value.b) < 0; };
  return compared.furthest().distance() <= 8 * root &&
         std::ranges::all_of(outliers.examples, is_root) &&
         quantile_of(outliers.examples, 0.5, std::mem_fn(&Value::size)) >= root / 8 &&
         std::ranges::none_of(compared.sample.data, is_negative) &&
         std::ranges::none_of(outliers.examples, is_negative);
}

bool are_small_and_smooth(const Compared& compared, const Noise& noise) {
  return has_room(compared, noise) &&
         compared.furthest().distance() <= 16 * noise.limits.gross * noise.step * noise.data_size &&
         has_smooth_differences(compared);
}

}  // namespace ulpscope::diff
