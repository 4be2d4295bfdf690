#include "src/program/replay/intervals.h"

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

#include "reference/precise.h"
#include "support/text.h"

// An operation is evaluated at a few points of each operand's interval, in every combination, and
// the result is the hull of those values. That holds the true result if the operation is monotonic
// in each operand between neighbouring points. Most operations are so on each side of zero, and for
// them the points are the two ends and, between them, both zeros. `Shape` names the others.

namespace ulpscope {
namespace {

// Reducing an argument of sin takes as many bits of pi as its exponent.
constexpr long largest_argument_exponent = 1 << 16;

// Turning points, poles and jumps are far more than 2^-40 apart, wherever `Shape` relies on it.
constexpr int narrow_bits = 40;

/// Both ends are NaN if the value is one. They are the infinities if nothing is known.
struct Bounds {
  explicit Bounds(long bits) : low(bits), high(bits) {}

  long bits() const { return mpfr_get_prec(mpfr_srcptr{low}); }
  bool is_nan() const { return mpfr_nan_p(mpfr_srcptr{low}); }
  bool is_point() const { return is_nan() || mpfr_equal_p(low, high) != 0; }
  bool is_exact() const {
    return is_nan() || (is_point() && is_negative(low) == is_negative(high));
  }
  bool is_regular() const {
    return is_known && mpfr_regular_p(mpfr_srcptr{low}) && mpfr_regular_p(mpfr_srcptr{high});
  }
  mpfr_srcptr outer_end() const { return mpfr_cmpabs(low, high) > 0 ? low : high; }

  static bool is_negative(mpfr_srcptr value) { return mpfr_signbit(value); }

  /// The width is below 2 to this power.
  long width_exponent() const {
    if (is_point()) {
      return std::numeric_limits<int>::min();
    }
    SmallFloat width(Real::zero(), 64);
    mpfr_sub(width, high, low, MPFR_RNDU);
    return mpfr_regular_p(mpfr_srcptr{width}) ? mpfr_get_exp(mpfr_srcptr{width})
                                              : std::numeric_limits<int>::max();
  }

  bool is_good_to(int count) const {
    return is_point() || (is_regular() && width_exponent() < mpfr_get_exp(outer_end()) - count);
  }

  /// Takes in a value that was rounded with that ternary result. Changes `value`.
  void include(mpfr_ptr value, int ternary) {
    // Both skip the NaN that a new number holds.
    mpfr_min(low, low, value, MPFR_RNDD);
    mpfr_max(high, high, value, MPFR_RNDU);
    if (ternary != 0) {
      (ternary < 0 ? mpfr_nextabove : mpfr_nextbelow)(value);
      include(value, 0);
    }
  }

  void forget() {
    is_known = false;
    mpfr_set_inf(low, -1);
    mpfr_set_inf(high, 1);
  }

  BigFloat low;
  BigFloat high;
  bool is_known = true;
};

using OperandBounds = std::span<const Bounds* const>;

enum class Shape : std::uint8_t {
  monotonic,  // In each operand, on each side of zero.
  sum,        // These three are so too, and have a quicker way.
  difference,
  product,
  equality,
  power,  // Monotonic on each side of 1, but a negative base has a value only at whole exponents.
  bounded_wave,  // Like a wave, and never beyond 1 in size.
  wave,       // It turns, jumps or has a pole about once in each unit, however large the argument.
  remainder,  // It jumps once in each unit of the quotient.
  fraction,   // It jumps once in each binade.
};

struct Rule {
  PreciseFormula formula;
  Shape shape;
};

int scale_by_two(mpfr_ptr result, std::span<const mpfr_srcptr> x) {
  return mpfr_mul_2si(result, x[0], mpfr_get_si(x[1], MPFR_RNDZ), MPFR_RNDZ);
}

int binary_fraction(mpfr_ptr result, std::span<const mpfr_srcptr> x) {
  mpfr_exp_t exponent = 0;
  return mpfr_frexp(&exponent, result, x[0], MPFR_RNDZ);
}

Rule rule_for(const Operation& operation) {
  static const std::map<std::string_view, PreciseFormula> own_formulas{
      {"ldexp", scale_by_two}, {"frexp", binary_fraction}, {"modf", precisely<mpfr_frac, 0>}};
  static constexpr std::pair<Shape, const char*> shapes[] = {
      {Shape::sum, "add"},
      {Shape::difference, "sub"},
      {Shape::product, "mul"},
      {Shape::equality, "equal not_equal"},
      {Shape::power, "pow __powf"},
      {Shape::bounded_wave, "sin cos __sinf __cosf sinpi cospi j0 j1"},
      {Shape::wave, "tan __tanf y0 y1 tgamma lgamma modf"},
      {Shape::remainder, "fmod remainder"},
      {Shape::fraction, "frexp"}};
  const auto own = own_formulas.find(operation.name);
  Rule rule{own != own_formulas.end() ? own->second : precise_formula(operation), Shape::monotonic};
  if (rule.formula == nullptr) {
    throw ir::Remark{ir::Remark::Kind::unsupported, {}, operation.name + " in real arithmetic"};
  }
  for (const auto& [shape, names] : shapes) {
    if (std::ranges::count(split(names), operation.name) != 0) {
      rule.shape = shape;
    }
  }
  return rule;
}

/// The points of an interval at which to evaluate.
class SamplePoints {
 public:
  SamplePoints(const Bounds& bounds, Shape shape) : all_{bounds.low} {
    if (bounds.is_exact()) {
      return;
    }
    all_.push_back(bounds.high);
    if (Bounds::is_negative(bounds.low) != Bounds::is_negative(bounds.high)) {
      mpfr_set_zero(add(bounds), -1);
      mpfr_set_zero(add(bounds), 1);
    }
    if (shape == Shape::power) {
      add_if_inside(bounds, [&](mpfr_ptr point) { mpfr_ceil(point, bounds.low); });
      add_if_inside(bounds, [](mpfr_ptr point) { mpfr_set_si(point, 1, MPFR_RNDN); });
    } else if (shape >= Shape::bounded_wave) {
      add_if_inside(bounds, [&](mpfr_ptr point) {
        mpfr_add(point, bounds.low, bounds.high, MPFR_RNDN);
        mpfr_div_2ui(point, point, 1, MPFR_RNDN);
      });
    }
  }

  const std::vector<mpfr_srcptr>& all() const { return all_; }

 private:
  mpfr_ptr add(const Bounds& bounds) {
    const mpfr_ptr point = owned_.emplace_back(bounds.bits() + 2);
    all_.push_back(point);
    return point;
  }

  template <class Set>
  void add_if_inside(const Bounds& bounds, const Set& set) {
    const mpfr_ptr point = add(bounds);
    set(point);
    if (mpfr_less_p(bounds.low, point) == 0 || mpfr_less_p(point, bounds.high) == 0) {
      all_.pop_back();
    }
  }

  std::deque<BigFloat> owned_;
  std::vector<mpfr_srcptr> all_;
};

void take_hull(const Rule& rule, OperandBounds operands, Bounds& result) {
  std::deque<SamplePoints> points;
  std::size_t combinations = 1;
  for (const Bounds* operand : operands) {
    combinations *= points.emplace_back(*operand, rule.shape).all().size();
  }
  BigFloat value(result.bits());
  std::vector<mpfr_srcptr> chosen(operands.size());
  bool has_nan = false;
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    for (std::size_t index = 0, rest = combination; index < chosen.size(); ++index) {
      const auto& choices = points[index].all();
      chosen[index] = choices[rest % choices.size()];
      rest /= choices.size();
    }
    const int ternary = rule.formula(value, chosen);
    has_nan = has_nan || mpfr_nan_p(mpfr_srcptr{value});
    result.include(value, ternary);
  }
  if (has_nan && !result.is_nan()) {
    result.forget();
  }
}

/// Whether the intervals are so narrow that they hold at most one turn, pole, jump or whole
/// exponent.
bool holds_one_feature_at_most(Shape shape, OperandBounds operands) {
  const Bounds& first = *operands.front();
  const Bounds& last = *operands.back();
  switch (shape) {
    case Shape::power:
      return !Bounds::is_negative(first.low) || last.width_exponent() < -narrow_bits;
    case Shape::bounded_wave:
    case Shape::wave:
      return first.width_exponent() < -narrow_bits;
    case Shape::fraction:
      return first.is_good_to(narrow_bits);
    case Shape::remainder: {
      if (!mpfr_regular_p(first.outer_end())) {
        return first.is_point();
      }
      if (!last.is_regular()) {
        return last.is_point();
      }
      // The quotient moves by about (width(x) + |x/y| width(y)) / |y|.
      const long divisor = mpfr_get_exp(last.outer_end());
      const long quotient = std::max(0L, mpfr_get_exp(first.outer_end()) - divisor);
      return std::max(first.width_exponent(), quotient + last.width_exponent()) <
             divisor - narrow_bits;
    }
    default:
      return true;
  }
}

/// Near a turning point f is convex or concave. If it is convex, its maximum is at an end, and
/// f(m + h) >= 2 f(m) - f(m - h) keeps its minimum within the hull's width of the hull, where m is
/// the midpoint. That margin also covers a jump, which makes the hull nearly as wide as the jump is
/// high. A pole makes the hull wide, whatever the precision, and leaves no bound.
void allow_for_a_feature(Shape shape, Bounds& result) {
  if (result.is_point()) {
    return;
  }
  if (shape == Shape::wave && !result.is_good_to(10) && result.width_exponent() >= -10) {
    return result.forget();
  }
  SmallFloat width(Real::zero(), 64);
  mpfr_sub(width, result.high, result.low, MPFR_RNDU);
  mpfr_sub(result.low, result.low, width, MPFR_RNDD);
  mpfr_add(result.high, result.high, width, MPFR_RNDU);
}

std::optional<ir::Order> order_of(const Bounds& a, const Bounds& b) {
  if (a.is_nan() || b.is_nan()) {
    return ir::unordered;
  }
  if (mpfr_less_p(a.high, b.low) != 0) {
    return ir::less;
  }
  if (mpfr_less_p(b.high, a.low) != 0) {
    return ir::greater;
  }
  return a.is_point() && b.is_point() ? std::optional(ir::equal) : std::nullopt;
}

/// The usual operations on the usual values, for which the corners with the extremes are known.
bool apply_quickly(Shape shape, const Bounds& a, const Bounds& b, Bounds& result) {
  if (!a.is_regular() || !b.is_regular()) {
    return false;
  }
  if (shape == Shape::sum) {
    mpfr_add(result.low, a.low, b.low, MPFR_RNDD);
    mpfr_add(result.high, a.high, b.high, MPFR_RNDU);
  } else if (shape == Shape::difference) {
    mpfr_sub(result.low, a.low, b.high, MPFR_RNDD);
    mpfr_sub(result.high, a.high, b.low, MPFR_RNDU);
  } else {
    const bool a_is_negative = Bounds::is_negative(a.low);
    const bool b_is_negative = Bounds::is_negative(b.low);
    if (shape != Shape::product || a_is_negative != Bounds::is_negative(a.high) ||
        b_is_negative != Bounds::is_negative(b.high)) {
      return false;
    }
    mpfr_mul(result.low, b_is_negative ? a.high : a.low, a_is_negative ? b.high : b.low, MPFR_RNDD);
    mpfr_mul(result.high, b_is_negative ? a.low : a.high, a_is_negative ? b.low : b.high,
             MPFR_RNDU);
    return true;
  }
  // Rounding downward gives x - x a minus sign.
  if (mpfr_zero_p(mpfr_srcptr{result.low})) {
    mpfr_set_zero(result.low, 1);
  }
  return true;
}

void evaluate(const Rule& rule, OperandBounds operands, Bounds& result) {
  const Bounds& first = *operands.front();
  if (apply_quickly(rule.shape, first, *operands.back(), result)) {
    return;
  }
  if (!std::ranges::all_of(operands, &Bounds::is_known)) {
    return result.forget();
  }
  if (std::ranges::all_of(operands, &Bounds::is_exact)) {
    return take_hull(rule, operands, result);
  }
  if (rule.shape == Shape::equality && !order_of(first, *operands.back())) {
    mpfr_set_si(result.low, 0, MPFR_RNDN);
    mpfr_set_si(result.high, 1, MPFR_RNDN);
  } else if (holds_one_feature_at_most(rule.shape, operands)) {
    take_hull(rule, operands, result);
    if (rule.shape >= Shape::bounded_wave && result.is_known) {
      allow_for_a_feature(rule.shape, result);
    }
  } else if (rule.shape == Shape::bounded_wave && first.is_regular()) {
    mpfr_set_si(result.low, -1, MPFR_RNDN);
    mpfr_set_si(result.high, 1, MPFR_RNDN);
  } else {
    result.forget();
  }
}

}  // namespace

class Intervals::Store {
 public:
  explicit Store(long bits) : bits_(bits) {}

  Bounds& add() { return all_.emplace_back(bits_); }
  Number newest() const { return static_cast<Number>(all_.size() - 1); }
  const Bounds& at(Number number) const { return all_[number]; }

  const Rule& rule_of(const Operation& operation) {
    const auto known = rules_.find(&operation);
    return (known != rules_.end() ? known : rules_.emplace(&operation, rule_for(operation)).first)
        ->second;
  }

 private:
  long bits_;
  std::deque<Bounds> all_;
  std::map<const Operation*, Rule> rules_;
};

Intervals::Intervals(long bits) : store_(std::make_unique<Store>(bits)) {}

Intervals::~Intervals() = default;

Intervals::Number Intervals::exactly(const Real& value) {
  SmallFloat given(value, 128);
  store_->add().include(given, 0);
  return store_->newest();
}

std::optional<Intervals::Number> Intervals::numeral(const std::string& text) {
  Bounds& bounds = store_->add();
  char* end = nullptr;
  mpfr_strtofr(bounds.low, text.c_str(), &end, 0, MPFR_RNDD);
  mpfr_strtofr(bounds.high, text.c_str(), &end, 0, MPFR_RNDU);
  return *end == '\0' ? std::optional(store_->newest()) : std::nullopt;
}

Intervals::Number Intervals::apply(const Operation& operation, std::span<const Number> operands) {
  const Rule& rule = store_->rule_of(operation);
  std::array<const Bounds*, 4> given{};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    given[index] = &store_->at(operands[index]);
    for (const mpfr_srcptr end :
         {mpfr_srcptr{given[index]->low}, mpfr_srcptr{given[index]->high}}) {
      if (is_approximated(operation.family) && mpfr_regular_p(end) &&
          mpfr_get_exp(end) > largest_argument_exponent) {
        throw ir::Remark{
            ir::Remark::Kind::too_long, {}, "values far beyond the range of any format"};
      }
    }
  }
  evaluate(rule, std::span(given).first(operands.size()), store_->add());
  return store_->newest();
}

bool Intervals::is_known(Number number) const { return store_->at(number).is_known; }

std::pair<Real, Real> Intervals::ends_of(Number number) const {
  return {leading_bits(store_->at(number).low), leading_bits(store_->at(number).high)};
}

Real Intervals::value_of(Number number) const {
  Real value = leading_bits(store_->at(number).outer_end());
  value.sticky = value.sticky || (value.is_finite() && !store_->at(number).is_point());
  return value;
}

bool Intervals::is_exact(Number number) const { return store_->at(number).is_exact(); }

bool Intervals::is_good_to(Number number, int bits) const {
  return store_->at(number).is_good_to(bits);
}

bool Intervals::is_narrow(Number number, int bits) const {
  return is_good_to(number, bits) || store_->at(number).width_exponent() < -bits;
}

bool Intervals::is_below(Number number, int exponent) const {
  const mpfr_srcptr end = store_->at(number).outer_end();
  return mpfr_zero_p(end) || (mpfr_regular_p(end) && mpfr_get_exp(end) <= exponent);
}

std::optional<ir::Order> Intervals::compare(Number a, Number b) const {
  return order_of(store_->at(a), store_->at(b));
}

}  // namespace ulpscope
