#pragma once

#include <cmath>
#include <functional>
#include <stdexcept>
#include <vector>

#include "reference/mpfr_bridge.h"

// Polynomials with binary64 coefficients that stay close to a function.
namespace ulpscope::fit {

/// An MPFR number of 512 bits that can be copied and written in formulas.
class Exact {
 public:
  Exact(double value = 0) { mpfr_set_d(number_, value, MPFR_RNDN); }
  Exact(const Exact& other) { *this = other; }
  Exact& operator=(const Exact& other) {
    mpfr_set(number_, static_cast<mpfr_srcptr>(other.number_), MPFR_RNDN);
    return *this;
  }

  double rounded() const { return mpfr_get_d(number_, MPFR_RNDN); }

  /// Calls one of MPFR's functions.
  template <auto function, class... Operands>
  static Exact of(const Operands&... operands) {
    Exact result;
    function(result.number_, operands.number_..., MPFR_RNDN);
    return result;
  }

  friend Exact operator+(const Exact& a, const Exact& b) { return of<mpfr_add>(a, b); }
  friend Exact operator-(const Exact& a, const Exact& b) { return of<mpfr_sub>(a, b); }
  friend Exact operator*(const Exact& a, const Exact& b) { return of<mpfr_mul>(a, b); }
  friend Exact operator/(const Exact& a, const Exact& b) { return of<mpfr_div>(a, b); }

 private:
  BigFloat number_{512};
};

using Formula = std::function<Exact(const Exact&)>;

/// The error of p is weight(t) (p(t) - function(t)). Without a weight it is relative.
struct Problem {
  double low;
  double high;
  Formula function;
  Formula weight = nullptr;
  std::size_t pairs = 0;  // This many first coefficients are each the sum of two binary64 numbers.
};

struct Polynomial {
  std::vector<Exact> coefficients;
  double error;  // The largest at 1,000 points.
};

struct Point {
  Exact t;
  Exact value;
  Exact weight;
};

/// Chebyshev's nodes. Least squares over them comes within a bit of the smallest largest error.
inline std::vector<Point> points_of(const Problem& problem, int count) {
  std::vector<Point> points;
  for (int index = 0; index < count; ++index) {
    const Exact place = Exact::of<mpfr_cos>(Exact::of<mpfr_const_pi>() * (index + 0.5) / count);
    const Exact t = problem.low + (place + 1) * (problem.high - problem.low) / 2;
    const Exact value = problem.function(t);
    points.push_back({t, value, problem.weight ? problem.weight(t) : 1 / value});
  }
  return points;
}

/// The normal equations are eliminated from the last unknown up. So the first coefficient comes out
/// first, and each later one makes up for the rounding of those before it.
inline std::vector<Exact> least_squares(const std::vector<Point>& points, std::size_t terms,
                                        std::size_t pairs) {
  std::vector<std::vector<Exact>> rows(terms, std::vector<Exact>(terms));
  std::vector<Exact> moments(2 * terms);
  std::vector<Exact> right(terms);
  for (const Point& point : points) {
    Exact power = point.weight * point.weight;
    for (std::size_t degree = 0; degree < moments.size(); ++degree, power = power * point.t) {
      moments[degree] = moments[degree] + power;
      if (degree < terms) {
        right[degree] = right[degree] + power * point.value;
      }
    }
  }
  for (std::size_t row = 0; row < terms; ++row) {
    std::copy_n(moments.begin() + static_cast<std::ptrdiff_t>(row), terms, rows[row].begin());
  }
  for (std::size_t last = terms; last-- > 0;) {
    for (std::size_t row = 0; row < last; ++row) {
      const Exact factor = rows[row][last] / rows[last][last];
      for (std::size_t column = 0; column < last; ++column) {
        rows[row][column] = rows[row][column] - factor * rows[last][column];
      }
      right[row] = right[row] - factor * right[last];
    }
  }
  std::vector<Exact> coefficients;
  for (std::size_t row = 0; row < terms; ++row) {
    Exact rest = right[row];
    for (std::size_t column = 0; column < row; ++column) {
      rest = rest - rows[row][column] * coefficients[column];
    }
    const Exact best = rest / rows[row][row];
    const Exact high = best.rounded();
    coefficients.push_back(row < pairs ? high + (best - high).rounded() : high);
  }
  return coefficients;
}

/// The polynomial with the fewest terms whose error is at most `limit`. Throws if 40 are too few.
inline Polynomial shortest(const Problem& problem, double limit) {
  const auto fitted = points_of(problem, 120);
  const auto checked = points_of(problem, 1000);
  for (std::size_t terms = problem.pairs + 1; terms <= 40; ++terms) {
    Polynomial found{least_squares(fitted, terms, problem.pairs), 0};
    for (auto point = checked.begin(); point != checked.end() && found.error <= limit; ++point) {
      Exact sum;
      for (std::size_t degree = terms; degree-- > 0;) {
        sum = sum * point->t + found.coefficients[degree];
      }
      found.error =
          std::max(found.error, std::abs(((sum - point->value) * point->weight).rounded()));
    }
    if (found.error <= limit) {
      return found;
    }
  }
  throw std::runtime_error("no polynomial of 40 terms is close enough");
}

}  // namespace ulpscope::fit
