#include "reference/special_functions.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>

namespace ulpscope::special {
namespace {

constexpr auto nearest = MPFR_RNDN;

/// Every approximation below is within 2^lost_bits units in its last place.
constexpr mpfr_prec_t lost_bits = 24;

/// Ziv's strategy: raises the precision until the rounding is decided. It ends because callers have
/// dealt with the arguments whose result is exact.
int round_approximation(mpfr_ptr result, mpfr_rnd_t direction,
                        const std::function<void(mpfr_ptr)>& approximate) {
  for (auto precision = mpfr_get_prec(result) + 2 * lost_bits;; precision *= 2) {
    BigFloat value(precision);
    approximate(value);
    if (mpfr_can_round(value, precision - lost_bits, nearest, MPFR_RNDZ, mpfr_get_prec(result))) {
      return mpfr_set(result, value, direction);
    }
  }
}

/// A value far outside every format's range.
int set_remote(mpfr_ptr result, int exponent) {
  mpfr_set_si_2exp(result, 1, exponent, nearest);
  return -1;
}

int set_exact(mpfr_ptr result, double value) { return mpfr_set_d(result, value, nearest); }

void set_root_of_pi(mpfr_ptr result) {
  mpfr_const_pi(result, nearest);
  mpfr_sqrt(result, result, nearest);
}

/// Abramowitz and Stegun 7.1.23. The remainder is below the first omitted term, and the terms fall
/// to about exp(-x^2), which is under 2^-precision where x^2 exceeds the precision.
void erfcx_by_asymptotic_series(mpfr_ptr sum, mpfr_srcptr x) {
  const auto precision = mpfr_get_prec(sum);
  BigFloat term(precision);
  BigFloat divisor(precision);
  mpfr_sqr(divisor, x, nearest);
  mpfr_mul_si(divisor, divisor, -2, nearest);
  mpfr_set_ui(term, 1, nearest);
  mpfr_set_zero(sum, 1);
  for (unsigned long odd = 1; mpfr_get_exp(term) > -precision; odd += 2) {
    mpfr_add(sum, sum, term, nearest);
    mpfr_mul_ui(term, term, odd, nearest);
    mpfr_div(term, term, divisor, nearest);
  }
  set_root_of_pi(divisor);
  mpfr_mul(divisor, divisor, x, nearest);
  mpfr_div(sum, sum, divisor, nearest);
}

void approximate_erfcx(mpfr_ptr value, mpfr_srcptr x) {
  if (mpfr_cmp_d(x, std::sqrt(static_cast<double>(mpfr_get_prec(value))) + 1) > 0) {
    erfcx_by_asymptotic_series(value, x);
    return;
  }
  BigFloat growth(std::max(2 * mpfr_get_prec(x), mpfr_get_prec(value)));
  mpfr_sqr(growth, x, nearest);
  mpfr_exp(growth, growth, nearest);
  mpfr_erfc(value, x, nearest);
  mpfr_mul(value, value, growth, nearest);
}

/// Newton's method from `x`, where `step` gives the correction. Convergence is quadratic, so a
/// correction below half the precision leaves an error of a few units in the last place.
void refine(mpfr_ptr x, const std::function<void(mpfr_ptr, mpfr_srcptr)>& step) {
  BigFloat correction(mpfr_get_prec(x));
  do {
    step(correction, x);
    mpfr_add(x, x, correction, nearest);
  } while (!mpfr_zero_p(correction) &&
           mpfr_get_exp(correction) > mpfr_get_exp(x) - mpfr_get_prec(x) / 2);
}

/// Solves erf(x) = y for 0 < |y| <= 1/2.
void solve_erf(mpfr_ptr x, mpfr_srcptr y) {
  BigFloat factor(mpfr_get_prec(x));
  BigFloat root_of_pi(mpfr_get_prec(x));
  set_root_of_pi(root_of_pi);
  mpfr_mul_d(x, y, 0.9, nearest);
  refine(x, [&](mpfr_ptr correction, mpfr_srcptr guess) {
    mpfr_erf(correction, guess, nearest);
    mpfr_sub(correction, y, correction, nearest);
    mpfr_sqr(factor, guess, nearest);
    mpfr_exp(factor, factor, nearest);
    mpfr_mul(factor, factor, root_of_pi, nearest);
    mpfr_mul(correction, correction, factor, nearest);
    mpfr_div_2ui(correction, correction, 1, nearest);
  });
}

/// Solves log erfc(x) = log y for 0 < y <= 1/2. The left side is concave and the start lies beyond
/// the root, as erfc(x) < exp(-x^2), so the iterates fall straight to it.
void solve_erfc(mpfr_ptr x, mpfr_srcptr y) {
  const auto precision = mpfr_get_prec(x);
  BigFloat log_y(precision);
  BigFloat scaled(precision);
  BigFloat square(precision);
  BigFloat root_of_pi(precision);
  set_root_of_pi(root_of_pi);
  mpfr_log(log_y, y, nearest);
  mpfr_neg(x, log_y, nearest);
  mpfr_sqrt(x, x, nearest);
  refine(x, [&](mpfr_ptr correction, mpfr_srcptr guess) {
    approximate_erfcx(scaled, guess);
    mpfr_sqr(square, guess, nearest);
    mpfr_log(correction, scaled, nearest);
    mpfr_sub(correction, correction, square, nearest);
    mpfr_sub(correction, correction, log_y, nearest);
    mpfr_mul(correction, correction, scaled, nearest);
    mpfr_mul(correction, correction, root_of_pi, nearest);
    mpfr_div_2ui(correction, correction, 1, nearest);
  });
}

/// For 0 < y < 2 and y != 1. Both subtractions are exact (Sterbenz).
void approximate_erfcinv(mpfr_ptr x, mpfr_srcptr y) {
  BigFloat reflected(mpfr_get_prec(y));
  if (mpfr_cmp_d(y, 0.5) <= 0) {
    solve_erfc(x, y);
  } else if (mpfr_cmp_d(y, 1.5) < 0) {
    mpfr_ui_sub(reflected, 1, y, nearest);
    solve_erf(x, reflected);
  } else {
    mpfr_ui_sub(reflected, 2, y, nearest);
    solve_erfc(x, reflected);
    mpfr_neg(x, x, nearest);
  }
}

/// `root` of the exact sum of squares. As for hypot, an infinity outweighs a NaN.
int root_of_squares(mpfr_ptr result, std::initializer_list<mpfr_srcptr> terms,
                    int (*root)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), mpfr_rnd_t direction) {
  mpfr_exp_t highest = 0;
  mpfr_exp_t lowest = 0;
  for (const auto* term : terms) {
    if (mpfr_inf_p(term)) {
      mpfr_set_inf(result, 1);
      return root(result, result, direction);
    }
    if (mpfr_regular_p(term)) {
      highest = std::max(highest, mpfr_get_exp(term));
      lowest = std::min(lowest, mpfr_get_exp(term) - mpfr_get_prec(term));
    }
  }
  BigFloat sum(2 * (highest - lowest) + 4);
  mpfr_set_zero(sum, 1);
  for (const auto* term : terms) {
    mpfr_fma(sum, term, term, sum, nearest);
  }
  return root(result, sum, direction);
}

/// The sum over k of (x/2)^(2k + order) / (k! (k + order)!): Abramowitz and Stegun 9.6.10. Its
/// terms have one sign, so their fewer than 2^18 roundings add up without growing, and they fall by
/// a tenth or more each where the sum is cut off.
int modified_bessel(mpfr_ptr result, mpfr_srcptr x, unsigned long order, mpfr_rnd_t direction) {
  if (!mpfr_regular_p(x) || mpfr_cmpabs_ui(x, 12000) > 0) {
    // These have the same special values, and overflow every format beyond that.
    return order == 0 ? mpfr_cosh(result, x, direction) : mpfr_sinh(result, x, direction);
  }
  return round_approximation(result, direction, [&](mpfr_ptr sum) {
    const auto precision = mpfr_get_prec(sum);
    BigFloat term(precision);
    BigFloat square(precision);
    mpfr_div_2ui(term, x, 1, nearest);
    mpfr_sqr(square, term, nearest);
    mpfr_pow_ui(term, term, order, nearest);
    mpfr_set(sum, term, nearest);
    for (unsigned long k = 1; mpfr_get_exp(term) > mpfr_get_exp(sum) - precision; ++k) {
      mpfr_mul(term, term, square, nearest);
      mpfr_div_ui(term, term, k * (k + order), nearest);
      mpfr_add(sum, sum, term, nearest);
    }
  });
}

}  // namespace

int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  // IEEE 754 (9.2.1) wants -infinity for -0, where MPFR gives +infinity.
  return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, direction)
                        : mpfr_rec_sqrt(result, x, direction);
}

int rcbrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  return mpfr_rootn_si(result, x, -3, direction);
}

int lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, direction);
}

int j1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  // The function is odd, but MPFR gives +0 at both infinities.
  return mpfr_inf_p(x) ? mpfr_ui_div(result, 1, x, direction) : mpfr_j1(result, x, direction);
}

int cyl_bessel_i0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  return modified_bessel(result, x, 0, direction);
}

int cyl_bessel_i1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  return modified_bessel(result, x, 1, direction);
}

int logb(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  if (mpfr_regular_p(x)) {
    return mpfr_set_si(result, mpfr_get_exp(x) - 1, direction);
  }
  return mpfr_zero_p(x) ? set_exact(result, -HUGE_VAL) : mpfr_abs(result, x, direction);
}

int erfcx(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  if (mpfr_inf_p(x)) {
    return set_exact(result, mpfr_signbit(x) ? HUGE_VAL : 0);
  }
  if (!mpfr_regular_p(x)) {
    return mpfr_erfc(result, x, direction);
  }
  if (mpfr_cmp_si(x, -200) < 0) {
    return set_remote(result, remote_exponent);
  }
  return round_approximation(result, direction,
                             [&](mpfr_ptr value) { approximate_erfcx(value, x); });
}

int normcdf(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  if (!mpfr_regular_p(x)) {
    mpfr_neg(result, x, nearest);
    mpfr_erfc(result, result, nearest);
    return mpfr_div_2ui(result, result, 1, nearest);
  }
  if (mpfr_cmp_si(x, -200) < 0) {
    return set_remote(result, -remote_exponent);
  }
  if (mpfr_cmp_si(x, 14) > 0) {  // Within 2^-145 of 1.
    set_exact(result, 1);
    mpfr_nextbelow(result);
    return -1;
  }
  // The argument's rounding error grows by x^2 < 2^16.
  return round_approximation(result, direction, [&](mpfr_ptr value) {
    mpfr_sqrt_ui(value, 2, nearest);
    mpfr_div(value, x, value, nearest);
    mpfr_neg(value, value, nearest);
    mpfr_erfc(value, value, nearest);
    mpfr_div_2ui(value, value, 1, nearest);
  });
}

int erfinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  // atanh has the same domain, poles and zeros.
  if (!mpfr_regular_p(x) || mpfr_cmpabs_ui(x, 1) >= 0) {
    return mpfr_atanh(result, x, direction);
  }
  return round_approximation(result, direction, [&](mpfr_ptr value) {
    if (mpfr_get_exp(x) < 0) {
      solve_erf(value, x);
      return;
    }
    BigFloat complement(mpfr_get_prec(x) + 1);
    mpfr_ui_sub(complement, 1, x, nearest);
    approximate_erfcinv(value, complement);
  });
}

int erfcinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  if (!mpfr_regular_p(x) || mpfr_signbit(x) || mpfr_cmp_ui(x, 1) == 0 || mpfr_cmp_ui(x, 2) >= 0) {
    mpfr_ui_sub(result, 1, x, mpfr_signbit(x) ? MPFR_RNDU : nearest);
    return mpfr_atanh(result, result, direction);
  }
  return round_approximation(result, direction,
                             [&](mpfr_ptr value) { approximate_erfcinv(value, x); });
}

int normcdfinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction) {
  BigFloat twice(mpfr_get_prec(x));
  mpfr_mul_2ui(twice, x, 1, nearest);
  if (!mpfr_regular_p(x) || mpfr_signbit(x) || mpfr_cmp_d(x, 0.5) == 0 || mpfr_cmp_ui(x, 1) >= 0) {
    mpfr_sub_ui(result, twice, 1, mpfr_signbit(x) ? MPFR_RNDD : nearest);
    return mpfr_atanh(result, result, direction);
  }
  return round_approximation(result, direction, [&](mpfr_ptr value) {
    approximate_erfcinv(value, twice);
    BigFloat root_of_two(mpfr_get_prec(value));
    mpfr_sqrt_ui(root_of_two, 2, nearest);
    mpfr_mul(value, value, root_of_two, nearest);
    mpfr_neg(value, value, nearest);
  });
}

int rhypot(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t direction) {
  return root_of_squares(result, {x, y}, mpfr_rec_sqrt, direction);
}

int norm3d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_rnd_t direction) {
  return root_of_squares(result, {x, y, z}, mpfr_sqrt, direction);
}

int rnorm3d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_rnd_t direction) {
  return root_of_squares(result, {x, y, z}, mpfr_rec_sqrt, direction);
}

int norm4d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_srcptr w,
           mpfr_rnd_t direction) {
  return root_of_squares(result, {x, y, z, w}, mpfr_sqrt, direction);
}

int rnorm4d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_srcptr w,
            mpfr_rnd_t direction) {
  return root_of_squares(result, {x, y, z, w}, mpfr_rec_sqrt, direction);
}

}  // namespace ulpscope::special
