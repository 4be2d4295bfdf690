#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "reference/format.h"
#include "vectors/sampler.h"

namespace ulpscope::test::seeded {

using Numbers = std::vector<double>;

/// Rounds to nearest. Overflow is left out, since no computation here comes near it.
inline double to_precision(const Format* format, double value) {
  if (format == &f64) {
    return value;
  }
  if (format == &f32) {
    return static_cast<float>(value);
  }
  const int place =
      std::max(value == 0 ? 0 : std::ilogb(value), format->min_exponent) - format->fraction_bits;
  return std::ldexp(std::nearbyint(std::ldexp(value, -place)), place);
}

/// One way to do a computation's arithmetic. As in the usual libraries, sums of a 16-bit type are
/// kept in binary32. So is the rest in a fused kernel, where `working` is wider than `stored`.
struct Machine {
  enum class Order : std::uint8_t { forward, backward, lanes, pairwise };

  const Format* stored;
  Order order = Order::forward;
  bool fuses = false;
  bool has_other_math = false;  // exp2 for exp, a reciprocal for a quotient, and so on.
  const Format* working = stored == &f64 ? &f64 : &f32;
  const Format* products = working;
  const Format* sums = working;
  const Format* factors = working;

  double r(double value) const { return to_precision(working, value); }
  double store(double value) const { return to_precision(stored, value); }
  double mad(double a, double b, double c) const {
    return fuses ? r(std::fma(a, b, c)) : r(r(a * b) + c);
  }
  double div(double a, double b) const { return has_other_math ? r(a * r(1 / b)) : r(a / b); }
  double exp(double x) const {
    return r(has_other_math ? std::exp2(r(x * r(M_LOG2E))) : std::exp(x));
  }
  double log(double x) const {
    return r(has_other_math ? r(std::log2(x)) * r(M_LN2) : std::log(x));
  }
  double rsqrt(double x) const { return r(1 / (has_other_math ? std::sqrt(x) : r(std::sqrt(x)))); }
  double tanh(double x) const {
    return r(has_other_math ? 1 - div(2, r(exp(2 * std::min(x, 20.0)) + 1)) : std::tanh(x));
  }

  /// The sum of `count` products, whose factors are `x_step` and `y_step` apart.
  double dot(const double* x, const double* y, int count, int x_step = 1, int y_step = 1) const {
    if (order == Order::pairwise && count > 4) {
      const int half = count / 2;
      return to_precision(sums,
                          dot(x, y, half, x_step, y_step) + dot(x + std::ptrdiff_t{half} * x_step,
                                                                y + std::ptrdiff_t{half} * y_step,
                                                                count - half, x_step, y_step));
    }
    const int lanes = order == Order::lanes ? 8 : 1;
    double total = 0;
    for (int lane = 0; lane < lanes; ++lane) {
      double part = 0;
      for (int turn = lane; turn < count; turn += lanes) {
        const std::ptrdiff_t index = order == Order::backward ? count - 1 - turn : turn;
        const double a = to_precision(factors, x[index * x_step]);
        const double b = to_precision(factors, y[index * y_step]);
        part =
            to_precision(sums, fuses ? std::fma(a, b, part) : to_precision(products, a * b) + part);
      }
      total = to_precision(sums, total + part);
    }
    return total;
  }

  double sum(const double* x, int count, int step = 1) const {
    const double one = 1;
    return dot(x, &one, count, step, 0);
  }
};

/// One run of a computation. Runs with the same seed draw the same sizes and inputs.
struct Run : Machine {
  Random random;
  std::string_view bug;

  int pick(std::initializer_list<int> choices) {
    return choices.begin()[random.next() % choices.size()];
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
    return radius * std::cos(2 * M_PI * random.fraction());
  }

  Numbers normals(int count, double spread = 1, double mean = 0) {
    Numbers numbers(static_cast<std::size_t>(count));
    for (double& number : numbers) {
      number = store(mean + spread * normal());
    }
    return numbers;
  }

  /// 1 if this run has that bug, and otherwise 0.
  int has(std::string_view name) const { return bug == name ? 1 : 0; }
};

struct Matrix {
  int rows;
  int columns;
  Numbers values = Numbers(static_cast<std::size_t>(rows) * columns);

  double& operator()(int row, int column) { return values[row * columns + column]; }
};

struct Computation {
  const char* name;
  Matrix (*compute)(Run&);
  std::vector<const char*> bugs;  // Its own. Any computation can also have a bug in its output.
  bool runs_in_16_bits;
  bool has_long_sums;
};

/// The assessment's limits were chosen by looking at these.
const std::vector<Computation>& tuning_computations();

/// These played no part in that.
const std::vector<Computation>& held_out_computations();

}  // namespace ulpscope::test::seeded
