#pragma once

#include <gmp.h>
#include <mpfr.h>

#include <algorithm>
#include <array>

#include "reference/real.h"

namespace ulpscope {

static_assert(GMP_NUMB_BITS == 64);

// MPFR has dedicated code for operands of one precision that leaves a bit free in one or two limbs.
inline constexpr int one_limb_precision = 63;
inline constexpr int two_limb_precision = 127;

/// MPFR keeps constants such as pi for each thread, and leaves freeing them to its user.
inline void free_caches_with_thread() {
  struct Owner {
    ~Owner() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
  };
  thread_local const Owner owner;
}

/// An MPFR number on the stack. `value` must fit in `precision` bits, at most 128.
class SmallFloat {
 public:
  SmallFloat(const Real& value, int precision)
      : limbs_{static_cast<mp_limb_t>(value.significand),
               static_cast<mp_limb_t>(value.significand >> 64)} {
    mp_limb_t* const limbs = &limbs_[precision > 64 ? 0 : 1];
    const int sign = value.negative ? -1 : 1;
    // With the kind known, the compiler drops the branches that MPFR's macro has for the others.
    if (value.is_finite_nonzero()) [[likely]] {
      mpfr_custom_init_set(&number_, sign * MPFR_REGULAR_KIND, value.exponent + 1, precision,
                           limbs);
      return;
    }
    int kind = value.is_zero() ? MPFR_ZERO_KIND : MPFR_INF_KIND;
    if (value.is_nan()) {
      kind = MPFR_NAN_KIND;
    }
    mpfr_custom_init_set(&number_, sign * kind, 0, precision, limbs);
  }
  SmallFloat(const SmallFloat&) = delete;
  SmallFloat& operator=(const SmallFloat&) = delete;

  operator mpfr_ptr() { return &number_; }
  operator mpfr_srcptr() const { return &number_; }

 private:
  std::array<mp_limb_t, 2> limbs_;
  __mpfr_struct number_;
};

/// An MPFR number of any precision.
class BigFloat {
 public:
  explicit BigFloat(mpfr_prec_t precision) {
    free_caches_with_thread();
    mpfr_init2(&number_, precision);
  }
  BigFloat(const BigFloat&) = delete;
  BigFloat& operator=(const BigFloat&) = delete;
  ~BigFloat() { mpfr_clear(&number_); }

  operator mpfr_ptr() { return &number_; }
  operator mpfr_srcptr() const { return &number_; }

 private:
  __mpfr_struct number_;
};

/// mpfr_fma for a `SmallFloat` result. A product that fits its precision, as one of two binary32 or
/// binary64 numbers does, goes through MPFR's quicker multiplication and addition.
inline int fused_multiply_add(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c,
                              mpfr_rnd_t direction) {
  SmallFloat product(Real::zero(), static_cast<int>(mpfr_get_prec(result)));
  return mpfr_mul(product, a, b, direction) == 0 ? mpfr_add(result, product, c, direction)
                                                 : mpfr_fma(result, a, b, c, direction);
}

/// Stands in for an exponent beyond MPFR's range; far outside every format, and safe to add to.
inline constexpr int remote_exponent = 1 << 24;

/// `number` has at most 128 bits and was rounded toward zero; `ternary` is what MPFR returned.
inline Real to_real(mpfr_srcptr number, int ternary) {
  const bool negative = mpfr_signbit(number) != 0;
  if (mpfr_regular_p(number)) {
    const auto* limbs = static_cast<const mp_limb_t*>(mpfr_custom_get_significand(number));
    const Bits significand =
        mpfr_get_prec(number) > 64 ? Bits{limbs[1]} << 64 | limbs[0] : Bits{limbs[0]} << 64;
    const auto exponent = mpfr_get_exp(number) - 1;
    return {significand,
            static_cast<int>(std::clamp<mpfr_exp_t>(exponent, -remote_exponent, remote_exponent)),
            Real::Class::finite, negative, ternary != 0};
  }
  if (mpfr_zero_p(number)) {
    return ternary == 0
               ? Real::zero(negative)
               : Real{Real::top_bit, -remote_exponent, Real::Class::finite, negative, true};
  }
  return mpfr_nan_p(number) ? Real::nan() : Real::infinity(negative);
}

}  // namespace ulpscope
