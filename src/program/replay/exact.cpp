#include "src/program/replay/exact.h"

#include <boost/multiprecision/mpfr.hpp>
#include <deque>
#include <map>

#include "reference/precise.h"

namespace ulpscope {
namespace {

namespace mp = boost::multiprecision;
using Why = ir::Remark::Kind;
using ir::Number;

using Midpoint = mp::number<mp::mpfr_float_backend<0>, mp::et_off>;
using Radius = mp::number<mp::mpfr_float_backend<15, mp::allocate_stack>, mp::et_off>;

constexpr unsigned fewest_digits = 60;
// Enough for a sum of the squares of binary64's largest and smallest numbers, twice over.
constexpr unsigned most_digits = 3840;
// Reducing a larger argument of sin would take minutes.
constexpr long largest_argument_exponent = 1 << 15;

/// The true value lies within `radius` of `midpoint`.
struct Ball {
  explicit Ball(unsigned digits) : midpoint(0, digits) {}

  mpfr_ptr data() { return midpoint.backend().data(); }
  mpfr_srcptr data() const { return midpoint.backend().data(); }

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

  Midpoint midpoint;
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

/// Asks for another try with more digits.
struct Undecided {};

class Balls : public ir::Numbers {
 public:
  Balls(unsigned digits, bool is_last_try) : digits_(digits), is_last_try_(is_last_try) {}

  Number leaf(const Format& /*format*/, const Real& value, bool /*is_constant*/) override {
    const SmallFloat given(value, 128);
    mpfr_set(balls_.emplace_back(digits_).data(), given, MPFR_RNDZ);
    return newest();
  }

  Number literal(const Node& node) {
    Ball& ball = balls_.emplace_back(digits_);
    char* end = nullptr;
    const int ternary = mpfr_strtofr(ball.data(), node.text.c_str(), &end, 0, MPFR_RNDZ);
    if (*end != '\0' || node.is_single) {
      return leaf(f64, node.is_single ? decode(f32, encode(f32, node.value)) : node.value, true);
    }
    ball.radius = ternary == 0 ? Radius(0) : last_place(ball);
    return newest();
  }

  Number apply(const ir::Step& step, std::span<const Number> operands) override {
    return compute(*step.instruction->operation, operands);
  }

  Number compute(const Operation& operation, std::span<const Number> numbers) {
    const PreciseFormula formula = formula_of(operation);
    std::array<mpfr_srcptr, 4> storage{};
    const auto operands = std::span(storage).first(numbers.size());
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      operands[index] = balls_[numbers[index]].data();
      if (is_approximated(operation.family) && mpfr_regular_p(operands[index]) &&
          mpfr_get_exp(operands[index]) > largest_argument_exponent) {
        throw ir::Remark{Why::too_long, {}, "values far beyond the range of any format"};
      }
    }
    Ball& result = balls_.emplace_back(digits_);
    const bool is_rounded = formula(result.data(), operands) != 0;
    result.radius = inherited_error(operation, formula, numbers, operands, result);
    if (is_rounded) {
      result.radius += last_place(result);
    }
    // The radii are themselves rounded, to 50 bits.
    result.radius = isnan(result.radius) ? unbounded() : result.radius * (1 + 0x1p-40);
    return newest();
  }

  ir::Order compare(const ir::Step& /*step*/, Number first, Number second) override {
    const Ball& a = balls_[first];
    const Ball& b = balls_[second];
    const Radius doubt = 2 * (a.radius + b.radius);
    const bool is_unordered = mpfr_unordered_p(a.data(), b.data()) != 0;
    if (doubt != 0 && (is_unordered ? isinf(doubt) : distance(a.data(), b.data()) <= doubt)) {
      if (!is_last_try_ || !(doubt < ldexp(a.magnitude() + 1, -1000))) {
        throw Undecided{};
      }
      assumes_a_tie_ = true;
      return ir::equal;
    }
    const int order = is_unordered ? 0 : mpfr_cmp(a.data(), b.data());
    return is_unordered ? ir::unordered
           : order == 0 ? ir::equal
           : order < 0  ? ir::less
                        : ir::greater;
  }

  Bits to_integer(const ir::Step& step, Number operand) override {
    const Ball& whole = balls_[apply(step, std::array{operand})];
    if (whole.radius > whole.magnitude() * 0x1p-100) {
      throw Undecided{};
    }
    if (const auto bits = ir::as_integer(*step.instruction, leading_bits(whole.data()))) {
      return *bits;
    }
    throw ir::undefined_conversion(step, value_of(operand));
  }

  Real value_of(Number number) const override { return leading_bits(balls_[number].data()); }

  /// The value, once both ends of its ball round alike and it is good to a billionth of a place.
  Real decided(Number number, const Format& format) const {
    const Ball& ball = balls_[number];
    if (ball.radius == 0) {
      return value_of(number);
    }
    if (ball.magnitude() + ball.radius <
        ldexp(Radius(1), format.min_exponent - format.precision - 30)) {
      return Real::zero(ball.magnitude() > ball.radius && ball.midpoint < 0);
    }
    const auto rounded_end = [&](int sign) {
      Midpoint end(0, digits_);
      ball.end(end.backend().data(), sign);
      return encode(format, leading_bits(end.backend().data()));
    };
    if (!(ball.radius < ldexp(ball.magnitude(), -format.precision - 30)) ||
        rounded_end(-1) != rounded_end(1)) {
      throw Undecided{};
    }
    return value_of(number);
  }

  bool assumes_a_tie() const { return assumes_a_tie_; }

 private:
  Number newest() const { return static_cast<Number>(balls_.size() - 1); }

  static int scale(mpfr_ptr result, std::span<const mpfr_srcptr> x) {
    return mpfr_mul_2si(result, x[0], mpfr_get_si(x[1], MPFR_RNDZ), MPFR_RNDZ);
  }

  static int binary_fraction(mpfr_ptr result, std::span<const mpfr_srcptr> x) {
    mpfr_exp_t exponent = 0;
    return mpfr_frexp(&exponent, result, x[0], MPFR_RNDZ);
  }

  PreciseFormula formula_of(const Operation& operation) {
    auto& formula = formulas_[&operation];
    if (formula == nullptr) {
      formula = operation.name == "ldexp"   ? scale
                : operation.name == "frexp" ? binary_fraction
                : operation.name == "modf"  ? precisely<mpfr_frac, 0>
                                            : precise_formula(operation);
    }
    if (formula == nullptr) {
      throw ir::Remark{Why::unsupported, {}, operation.name + " in real arithmetic"};
    }
    return formula;
  }

  /// Bounds the error of a rounding toward zero, also one that left MPFR's range.
  static Radius last_place(const Ball& ball) {
    if (!mpfr_regular_p(ball.data())) {
      return ldexp(Radius(1), static_cast<int>(mpfr_get_emin()) + 1);
    }
    const auto exponent = mpfr_get_exp(ball.data());
    return exponent == mpfr_get_emax()
               ? unbounded()
               : ldexp(Radius(1), static_cast<int>(exponent - mpfr_get_prec(ball.data())));
  }

  Radius inherited_error(const Operation& operation, PreciseFormula formula,
                         std::span<const Number> numbers, std::span<mpfr_srcptr> operands,
                         const Ball& result) const {
    const Ball& a = balls_[numbers.front()];
    const Ball& b = balls_[numbers.back()];
    if (mpfr_number_p(result.data()) != 0 && mpfr_number_p(b.data()) != 0) {
      if (operation.name == "add" || operation.name == "sub") {
        return a.radius + b.radius;
      }
      if (operation.name == "mul") {
        return a.magnitude() * b.radius + (b.magnitude() + b.radius) * a.radius;
      }
      if (operation.name ==
          "div") {  // Half of the divisor is kept back, so that it stays positive.
        return 2 * b.radius < b.magnitude()
                   ? 2 * (a.radius + result.magnitude() * b.radius) / b.magnitude()
                   : unbounded();
      }
    }
    // Across a small ball a function is as good as monotonic, so its ends show how far it moves.
    const bool oscillates =
        operation.name == "__sinf" || operation.name == "__cosf" || operation.name == "__tanf" ||
        operation.name == "sin" || operation.name == "cos" || operation.name == "tan" ||
        operation.name == "fmod" || operation.name == "remainder" || operation.name == "modf";
    Radius error = 0;
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const Ball& operand = balls_[numbers[index]];
      if (isinf(operand.radius) ||
          operand.radius > 0x1p-40 * (oscillates ? Radius(1) : operand.magnitude() + 1)) {
        return unbounded();
      }
      for (int sign = -1; sign <= 1 && operand.radius != 0; sign += 2) {
        Midpoint end(0, digits_);
        Midpoint moved(0, digits_);
        operand.end(end.backend().data(), sign);
        operands[index] = end.backend().data();
        const bool is_rounded = formula(moved.backend().data(), operands) != 0;
        error += distance(moved.backend().data(), result.data()) +
                 (is_rounded ? last_place(result) : Radius(0));
        operands[index] = operand.data();
      }
    }
    return error;
  }

  unsigned digits_;
  bool is_last_try_;
  bool assumes_a_tie_ = false;
  std::deque<Ball> balls_;
  std::map<const Operation*, PreciseFormula> formulas_;
};

/// `attempt` fills in the result, or throws `Undecided`. The more digits, the fewer instructions.
template <class Attempt>
ExactResult with_rising_precision(std::uint64_t limit, const Attempt& attempt) {
  free_caches_with_thread();
  for (unsigned digits = fewest_digits; digits <= most_digits; digits *= 2) {
    Balls balls(digits, digits == most_digits);
    try {
      ExactResult result = attempt(balls, limit / std::max(1U, digits / (4 * fewest_digits)));
      result.assumes_a_tie = balls.assumes_a_tie();
      return result;
    } catch (const Undecided&) {
      continue;
    } catch (const ir::Remark& remark) {
      return {{}, remark};
    }
  }
  return {{},
          ir::Remark{Why::too_long, {}, fmt::format("more than {} digits", most_digits)},
          false,
          limit};
}

}  // namespace

ExactResult exact_value(const ir::Program& program, const Signature& signature,
                        std::span<const Bits> inputs, std::uint64_t limit) {
  return with_rising_precision(limit, [&](Balls& balls, std::uint64_t allowed) {
    const auto run = ir::run_case(program, signature, inputs, balls, allowed);
    ExactResult result{{}, run.stop, false, run.instructions};
    for (const auto& parameter : signature.parameters) {
      for (std::size_t left = parameter.elements; parameter.is_output && !run.stop && left > 0;
           --left) {
        const auto word = result.values.size();
        result.values.push_back(run.numbers[word]
                                    ? balls.decided(*run.numbers[word], *parameter.format)
                                    : decode(*parameter.format, run.outputs[word]));
      }
    }
    return result;
  });
}

ExactResult exact_value(const Expression& expression, std::span<const Real> variables,
                        const Format& format) {
  return with_rising_precision(1, [&](Balls& balls, std::uint64_t /*allowed*/) {
    std::vector<Number> numbers;
    for (const Node& node : expression.nodes) {
      std::vector<Number> operands;
      for (const auto operand : node.operands) {
        operands.push_back(numbers[operand]);
      }
      const auto variable = std::ranges::find(expression.variables, node.text);
      numbers.push_back(
          node.kind == Node::Kind::call ? balls.compute(*node.operation, operands)
          : node.kind == Node::Kind::number
              ? balls.literal(node)
              : balls.leaf(format, variables[variable - expression.variables.begin()], false));
    }
    return ExactResult{{balls.decided(numbers.back(), format.is_integer() ? f64 : format)}, {}};
  });
}

}  // namespace ulpscope
