#include "src/commands/explain/real_arithmetic.h"

#include <algorithm>
#include <deque>

#include "reference/measures.h"
#include "reference/precise.h"

namespace ulpscope::explain {
namespace {

/// Bounds on a value. They are so close that a function is monotonic between them, unless they
/// straddle a short number such as 0, where it may turn or jump; that number is then tried as well.
class Enclosure {
 public:
  explicit Enclosure(mpfr_prec_t precision)
      : low_(precision), high_(precision), short_(precision / 2) {}

  void include(mpfr_srcptr value) {
    if (mpfr_nan_p(value)) {
      has_nan_ = true;
    } else {
      // Both skip the NaN that a new number holds.
      mpfr_min(low_, low_, value, MPFR_RNDD);
      mpfr_max(high_, high_, value, MPFR_RNDU);
    }
  }

  /// Call once all is included.
  void close() {
    samples_ = {low()};
    if (mpfr_less_p(low_, high_) != 0) {
      samples_.push_back(high_);
      (mpfr_set)(short_, high_, MPFR_RNDN);
      if (mpfr_signbit(low()) != mpfr_signbit(high())) {
        mpfr_set_zero(short_, 1);
      }
      if (mpfr_less_p(low_, short_) != 0 && mpfr_less_p(short_, high_) != 0) {
        samples_.push_back(short_);
      }
    }
  }

  mpfr_srcptr low() const { return low_; }
  mpfr_srcptr high() const { return high_; }

  const std::vector<mpfr_srcptr>& samples() const { return samples_; }
  bool may_or_may_not_be_nan() const { return has_nan_ && !mpfr_nan_p(low()); }

 private:
  BigFloat low_;
  BigFloat high_;
  BigFloat short_;
  bool has_nan_ = false;
  std::vector<mpfr_srcptr> samples_;
};

/// Reducing such an argument would take pi to as many bits.
bool is_remote(mpfr_srcptr value) {
  constexpr mpfr_exp_t reach = 1 << 16;
  return mpfr_regular_p(value) && std::abs(mpfr_get_exp(value)) > reach;
}

/// Includes the operation's value at every choice of its operands' samples. False if one is too far
/// out.
bool enclose(const Node& node, const std::deque<Enclosure>& known, Enclosure& result,
             std::vector<mpfr_srcptr> chosen = {}) {
  if (chosen.size() < node.operands.size()) {
    const auto& samples = known[node.operands[chosen.size()]].samples();
    chosen.emplace_back();
    return std::ranges::all_of(samples, [&](mpfr_srcptr sample) {
      chosen.back() = sample;
      return !(is_approximated(node.operation->family) && is_remote(sample)) &&
             enclose(node, known, result, chosen);
    });
  }
  BigFloat value(mpfr_get_prec(result.low()));
  const int ternary = precise_formula(*node.operation)(value, chosen);
  result.include(value);
  if (ternary != 0) {
    (ternary < 0 ? mpfr_nextabove : mpfr_nextbelow)(value);
    result.include(value);
  }
  return true;
}

/// Empty unless every node could be enclosed.
std::deque<Enclosure> enclose_all(const Calculation& calculation,
                                  const std::vector<Expected>& as_written, mpfr_prec_t precision) {
  std::deque<Enclosure> known;
  for (const Node& node : calculation.expression().nodes) {
    const Real& unrounded = as_written[known.size()].exact;
    auto& result = known.emplace_back(precision);
    const auto is_as_written = [&](std::size_t operand) {
      const SmallFloat stored(
          decode(calculation.format_of(operand), as_written[operand].rounded.bits), 128);
      return known[operand].samples().size() == 1 &&
             mpfr_equal_p(known[operand].low(), stored) != 0;
    };
    if (!unrounded.sticky && std::ranges::all_of(node.operands, is_as_written)) {
      result.include(SmallFloat(unrounded, 128));
    } else if (precise_formula(*node.operation) == nullptr || !enclose(node, known, result) ||
               result.may_or_may_not_be_nan()) {
      return {};
    }
    result.close();
  }
  return known;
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
  const mpfr_prec_t most = calls_library ? 4096 : 65536;
  for (mpfr_prec_t precision = 256; precision <= most; precision *= 4) {
    const auto known = enclose_all(calculation, as_written, precision);
    if (known.empty()) {
      continue;
    }
    const Enclosure& whole = known.back();
    const Real low = leading_bits(whole.low());
    const Real high = leading_bits(whole.high());
    if (whole.samples().size() == 1) {
      return low;
    }
    const auto rounded = [&](const Real& end) {
      return encode(format, end, calculation.rounding());
    };
    const bool straddles_zero = low.negative != high.negative || low.is_zero() || high.is_zero();
    if (same_value(format, rounded(low), rounded(high)) &&
        (straddles_zero || compare(low, high) == 0 ||
         (low.is_finite() && high.is_finite() && relative_error(low, high) < 0x1p-120))) {
      // With x/3*3 the bounds straddle a short number at every precision. It rounds as they do.
      Real value = straddles_zero ? Real::zero() : high.negative ? low : high;
      value.sticky = true;
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::explain
