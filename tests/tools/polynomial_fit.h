#pragma once

#include <cmath>
#include <functional>
#include <optional>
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

/// Least squares, in which some coefficients may be given.
class Fitter {
 public:
  using Given = std::vector<std::optional<double>>;

  static constexpr std::size_t most_terms = 40;

  explicit Fitter(const Problem& problem)
      : pairs_(problem.pairs), checked_(points_of(problem, 1000)) {
    for (const Point& point : points_of(problem, 120)) {
      Exact power = point.weight * point.weight;
      for (std::size_t degree = 0; degree < moments_.size(); ++degree, power = power * point.t) {
        moments_[degree] = moments_[degree] + power;
        products_[degree] = products_[degree] + power * point.value;
      }
    }
  }

  /// It has a term for each entry of `given`. Nothing, if its error is above `limit`.
  std::optional<Polynomial> within(double limit, const Given& given) const {
    Polynomial found{solved(given), 0};
    for (const Point& point : checked_) {
      Exact sum;
      for (std::size_t degree = given.size(); degree-- > 0;) {
        sum = sum * point.t + found.coefficients[degree];
      }
      found.error = std::max(found.error, std::abs(((sum - point.value) * point.weight).rounded()));
      if (found.error > limit) {
        return std::nullopt;
      }
    }
    return found;
  }

 private:
  /// The normal equations are eliminated from the last unknown up. So the first coefficient comes
  /// out first, and each later one makes up for the rounding of those before it.
  std::vector<Exact> solved(const Given& given) const {
    const std::size_t terms = given.size();
    std::vector<std::vector<Exact>> rows(terms, std::vector<Exact>(terms + 1));
    for (std::size_t row = 0; row < terms; ++row) {
      for (std::size_t column = 0; column < terms; ++column) {
        rows[row][column] = given[row] ? Exact(row == column ? 1 : 0) : moments_[row + column];
      }
      rows[row][terms] = given[row] ? Exact(*given[row]) : products_[row];
    }
    for (std::size_t last = terms; last-- > 0;) {
      for (std::size_t row = 0; row < last; ++row) {
        const Exact factor = rows[row][last] / rows[last][last];
        for (std::size_t column = 0; column <= terms; ++column) {
          rows[row][column] = rows[row][column] - factor * rows[last][column];
        }
      }
    }
    std::vector<Exact> coefficients;
    for (std::size_t row = 0; row < terms; ++row) {
      Exact rest = rows[row][terms];
      for (std::size_t column = 0; column < row; ++column) {
        rest = rest - rows[row][column] * coefficients[column];
      }
      const Exact best = rest / rows[row][row];
      const Exact high = best.rounded();
      coefficients.push_back(row < pairs_ ? high + (best - high).rounded() : high);
    }
    return coefficients;
  }

  std::size_t pairs_;
  std::vector<Point> checked_;
  std::vector<Exact> moments_ = std::vector<Exact>(2 * most_terms);
  std::vector<Exact> products_ = std::vector<Exact>(2 * most_terms);
};

/// The polynomial with the fewest terms whose error is at most `limit`. As many coefficients as can
/// be have only 21 bits: those fit inside a GPU's instruction, and any other takes two more.
inline Polynomial shortest(const Problem& problem, double limit) {
  const Fitter fitter(problem);
  Fitter::Given given(problem.pairs);
  std::optional<Polynomial> found;
  while (!found) {
    if (given.size() == Fitter::most_terms) {
      throw std::runtime_error("no polynomial is close enough");
    }
    given.emplace_back();
    found = fitter.within(limit, given);
  }
  for (std::size_t degree = given.size(); degree-- > problem.pairs;) {
    int power = 0;
    const double fraction = std::frexp(found->coefficients[degree].rounded(), &power);
    given[degree] = std::ldexp(std::round(std::ldexp(fraction, 21)), power - 21);
    if (auto shorter = fitter.within(limit, given)) {
      found = std::move(shorter);
    } else {
      given[degree].reset();
    }
  }
  return *found;
}

}  // namespace ulpscope::fit
