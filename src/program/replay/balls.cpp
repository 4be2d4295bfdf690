#include "src/program/replay/balls.h"

#include <algorithm>
#include <boost/multiprecision/mpfr.hpp>
#include <deque>
#include <map>

#include "reference/precise.h"

namespace ulpscope {
namespace {

namespace mp = boost::multiprecision;
using Radius = mp::number<mp::mpfr_float_backend<15, mp::allocate_stack>, mp::et_off>;

// Reducing an argument of sin takes as many bits of pi as its exponent.
constexpr long largest_argument_exponent = 1 << 16;

/// The true value lies within `radius` of `midpoint`.
struct Ball {
  explicit Ball(long bits) : midpoint(bits) {}

  mpfr_ptr data() { return midpoint; }
  mpfr_srcptr data() const { return midpoint; }

  Radius magnitude() const {
    Radius rounded;
    mpfr_abs(rounded.backend().data(), data(), MPFR_RNDA);
    return rounded;
  }

  /// The end of the ball on the side of `sign`.
  void end(mpfr_ptr result, int sign) const {
    (sign > 0 ? mpfr_add : mpfr_sub)(result, data(), radius.backend().data(),
                                     sign > 0 ? MPFR_RNDU : MPFR_RNDD);
  }

  BigFloat midpoint;
  Radius radius = 0;
};

Radius unbounded() { return std::numeric_limits<Radius>::infinity(); }

Radius distance(mpfr_srcptr a, mpfr_srcptr b) {
  Radius difference = 0;
  if (mpfr_equal_p(a, b) == 0 && (mpfr_nan_p(a) == 0 || mpfr_nan_p(b) == 0)) {
    mpfr_sub(difference.backend().data(), a, b, MPFR_RNDA);
  }
  return isnan(difference) ? unbounded() : abs(difference);
}

/// Bounds the error of a rounding toward zero, also one that left MPFR's range.
Radius last_place(const Ball& ball) {
  if (!mpfr_regular_p(ball.data())) {
    return ldexp(Radius(1), static_cast<int>(mpfr_get_emin()) + 1);
  }
  const auto exponent = mpfr_get_exp(ball.data());
  return exponent == mpfr_get_emax()
             ? unbounded()
             : ldexp(Radius(1), static_cast<int>(exponent - mpfr_get_prec(ball.data())));
}

int scale_by_two(mpfr_ptr result, std::span<const mpfr_srcptr> x) {
  return mpfr_mul_2si(result, x[0], mpfr_get_si(x[1], MPFR_RNDZ), MPFR_RNDZ);
}

int binary_fraction(mpfr_ptr result, std::span<const mpfr_srcptr> x) {
  mpfr_exp_t exponent = 0;
  return mpfr_frexp(&exponent, result, x[0], MPFR_RNDZ);
}

/// What the bounds need to know of an operation.
struct Rule {
  enum class Kind : std::uint8_t { sum, product, quotient, fused, equality, periodic, other };

  PreciseFormula formula = nullptr;
  Kind kind = Kind::other;
  bool may_have_poles = false;
};

Rule rule_for(const Operation& operation) {
  using enum Rule::Kind;
  static const std::map<std::string_view, PreciseFormula> own_formulas{
      {"ldexp", scale_by_two}, {"frexp", binary_fraction}, {"modf", precisely<mpfr_frac, 0>}};
  static const std::map<std::string_view, Rule::Kind> kinds{
      {"add", sum},   {"sub", sum},        {"mul", product},       {"div", quotient},
      {"fma", fused}, {"equal", equality}, {"not_equal", equality}};
  // These turn or jump about once in each unit, however large the argument is.
  static constexpr std::array<std::string_view, 17> periodic_ones{
      "sin", "cos", "tan", "__sinf", "__cosf", "__tanf", "sinpi",     "cospi", "j0",
      "j1",  "y0",  "y1",  "tgamma", "lgamma", "fmod",   "remainder", "modf"};
  const auto own = own_formulas.find(operation.name);
  Rule rule{own != own_formulas.end() ? own->second : precise_formula(operation), other,
            is_approximated(operation.family) || operation.name == "rcp"};
  if (rule.formula == nullptr) {
    throw ir::Remark{ir::Remark::Kind::unsupported, {}, operation.name + " in real arithmetic"};
  }
  if (const auto kind = kinds.find(operation.name); kind != kinds.end()) {
    rule.kind = kind->second;
  } else if (std::ranges::count(periodic_ones, operation.name) != 0) {
    rule.kind = periodic;
  }
  return rule;
}

/// |ab - AB| <= |A| r(b) + (|B| + r(b)) r(a), where A and B are the midpoints.
Radius radius_of_product(const Ball& a, const Ball& b) {
  return a.magnitude() * b.radius + (b.magnitude() + b.radius) * a.radius;
}

/// |a/b - A/B| <= (r(a) + |A/B| r(b)) / (|B| - r(b)), and that divisor is above |B|/2.
Radius radius_of_quotient(const Ball& a, const Ball& b, const Ball& quotient) {
  if (!(2 * b.radius < b.magnitude())) {
    return unbounded();
  }
  return 2 * (a.radius + quotient.magnitude() * b.radius) / b.magnitude();
}

/// The factor 2 more than covers the rounding of the radii and of the distance.
bool may_overlap(const Ball& a, const Ball& b) {
  const Radius doubt = 2 * (a.radius + b.radius);
  if (doubt == 0) {
    return false;
  }
  return mpfr_unordered_p(a.data(), b.data()) != 0 ? isinf(doubt)
                                                   : distance(a.data(), b.data()) <= doubt;
}

/// The largest change of the result between the midpoints and a corner of the operands' box.
///
/// That bounds the change anywhere in the box if f is monotonic in each operand, as the extremes
/// are then at corners. It also does if f is convex: the maximum is at a corner, and
/// f(m + h) >= 2 f(m) - f(m - h) bounds the minimum. Likewise if f is concave. Each of our
/// functions is one of the three on a box of relative width 2^-40 (absolute, if it is periodic),
/// unless the box holds a jump or a pole. A jump lies between two corners and so counts in full. A
/// pole moves the result by about its own size, and gets no bound.
Radius radius_from_corners(const Rule& rule, std::span<const Ball* const> operands,
                           const Ball& result) {
  std::vector<std::size_t> inexact;
  std::vector<mpfr_srcptr> corner;
  for (const Ball* operand : operands) {
    const Radius scale = rule.kind == Rule::Kind::periodic ? Radius(1) : operand->magnitude() + 1;
    if (isinf(operand->radius) || operand->radius > 0x1p-40 * scale) {
      return unbounded();
    }
    if (operand->radius != 0) {
      inexact.push_back(corner.size());
    }
    corner.push_back(operand->data());
  }
  Radius largest = 0;
  if (inexact.empty()) {
    return largest;
  }
  const auto bits = mpfr_get_prec(result.data());
  std::deque<BigFloat> ends;
  for (const auto index : inexact) {
    operands[index]->end(ends.emplace_back(bits), -1);
    operands[index]->end(ends.emplace_back(bits), 1);
  }
  Ball moved(bits);
  for (unsigned sides = 0; sides < 1U << inexact.size(); ++sides) {
    for (std::size_t place = 0; place < inexact.size(); ++place) {
      corner[inexact[place]] = ends[2 * place + (sides >> place & 1)];
    }
    const bool is_rounded = rule.formula(moved.data(), corner) != 0;
    const Radius change =
        distance(moved.data(), result.data()) + (is_rounded ? last_place(moved) : Radius(0));
    largest = std::max(largest, change);
  }
  const bool holds_a_pole = rule.may_have_poles && largest > 0x1p-10 * (result.magnitude() + 1);
  return holds_a_pole ? unbounded() : largest;
}

/// How far the result can be from `result`, its value at the operands' midpoints.
Radius inherited_radius(const Rule& rule, std::span<const Ball* const> operands,
                        const Ball& result) {
  using enum Rule::Kind;
  const Ball& a = *operands.front();
  const Ball& b = *operands[std::min<std::size_t>(1, operands.size() - 1)];
  if (rule.kind == equality) {
    return may_overlap(a, b) ? 1 : 0;
  }
  if (mpfr_number_p(result.data()) != 0 && mpfr_number_p(b.data()) != 0) {
    switch (rule.kind) {
      case sum:
        return a.radius + b.radius;
      case product:
        return radius_of_product(a, b);
      case quotient:
        return radius_of_quotient(a, b, result);
      case fused:
        return radius_of_product(a, b) + operands[2]->radius;
      default:
        break;
    }
  }
  return radius_from_corners(rule, operands, result);
}

}  // namespace

class Balls::Arithmetic {
 public:
  explicit Arithmetic(long bits) : bits_(bits) {}

  Ball& add() { return balls_.emplace_back(bits_); }
  Number newest() const { return static_cast<Number>(balls_.size() - 1); }
  const Ball& operator[](Number number) const { return balls_[number]; }

  const Rule& rule_of(const Operation& operation) {
    const auto known = rules_.find(&operation);
    return (known != rules_.end() ? known : rules_.emplace(&operation, rule_for(operation)).first)
        ->second;
  }

 private:
  long bits_;
  std::deque<Ball> balls_;
  std::map<const Operation*, Rule> rules_;
};

Balls::Balls(long bits) : arithmetic_(std::make_unique<Arithmetic>(bits)) {
  free_caches_with_thread();
}

Balls::~Balls() = default;

Balls::Number Balls::exactly(const Real& value) {
  const SmallFloat given(value, 128);
  mpfr_set(arithmetic_->add().data(), given, MPFR_RNDZ);
  return arithmetic_->newest();
}

std::optional<Balls::Number> Balls::numeral(const std::string& text) {
  Ball& ball = arithmetic_->add();
  char* end = nullptr;
  if (mpfr_strtofr(ball.data(), text.c_str(), &end, 0, MPFR_RNDZ) != 0) {
    ball.radius = last_place(ball);
  }
  return *end == '\0' ? std::optional(arithmetic_->newest()) : std::nullopt;
}

Balls::Number Balls::apply(const Operation& operation, std::span<const Number> operands) {
  const Rule& rule = arithmetic_->rule_of(operation);
  std::array<const Ball*, 4> balls{};
  std::array<mpfr_srcptr, 4> midpoints{};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    balls[index] = &(*arithmetic_)[operands[index]];
    midpoints[index] = balls[index]->data();
    if (is_approximated(operation.family) && mpfr_regular_p(midpoints[index]) &&
        mpfr_get_exp(midpoints[index]) > largest_argument_exponent) {
      throw ir::Remark{ir::Remark::Kind::too_long, {}, "values far beyond the range of any format"};
    }
  }
  Ball& result = arithmetic_->add();
  const bool is_rounded =
      rule.formula(result.data(), std::span(midpoints).first(operands.size())) != 0;
  result.radius = inherited_radius(rule, std::span(balls).first(operands.size()), result);
  if (is_rounded) {
    result.radius += last_place(result);
  }
  // The radii are themselves rounded, to 50 bits.
  result.radius = isnan(result.radius) ? unbounded() : result.radius * (1 + 0x1p-40);
  return arithmetic_->newest();
}

Real Balls::value_of(Number number) const { return leading_bits((*arithmetic_)[number].data()); }

std::pair<Real, Real> Balls::ends_of(Number number) const {
  const Ball& ball = (*arithmetic_)[number];
  const auto end_at = [&](int sign) {
    BigFloat end(mpfr_get_prec(ball.data()));
    ball.end(end, sign);
    return leading_bits(end);
  };
  return {end_at(-1), end_at(1)};
}

bool Balls::is_exact(Number number) const { return (*arithmetic_)[number].radius == 0; }

bool Balls::is_good_to(Number number, int bits) const {
  const Ball& ball = (*arithmetic_)[number];
  return ball.radius == 0 || ball.radius < ldexp(ball.magnitude(), -bits);
}

bool Balls::is_below(Number number, int exponent) const {
  const Ball& ball = (*arithmetic_)[number];
  return ball.magnitude() + ball.radius < ldexp(Radius(1), exponent);
}

std::optional<ir::Order> Balls::compare(Number a, Number b) const {
  const Ball& first = (*arithmetic_)[a];
  const Ball& second = (*arithmetic_)[b];
  if (may_overlap(first, second)) {
    return std::nullopt;
  }
  if (mpfr_unordered_p(first.data(), second.data()) != 0) {
    return ir::unordered;
  }
  const int order = mpfr_cmp(first.data(), second.data());
  if (order == 0) {
    return ir::equal;
  }
  return order < 0 ? ir::less : ir::greater;
}

bool Balls::are_narrow(Number a, Number b, int bits) const {
  const Ball& first = (*arithmetic_)[a];
  return 2 * (first.radius + (*arithmetic_)[b].radius) < ldexp(first.magnitude() + 1, -bits);
}

}  // namespace ulpscope
