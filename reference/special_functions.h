#pragma once

#include "reference/mpfr_bridge.h"

/// Functions that MPFR lacks or defines differently, with its calling convention. Each result is
/// correctly rounded and comes with a true ternary value. `direction` is toward zero, or any
/// direction where the result is exactly zero.
namespace ulpscope::special {

int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int rcbrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int j1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int cyl_bessel_i0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int cyl_bessel_i1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int logb(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int erfcx(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int normcdf(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int erfinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int erfcinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);
int normcdfinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t direction);

int rhypot(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t direction);
int norm3d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_rnd_t direction);
int rnorm3d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_rnd_t direction);
int norm4d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_srcptr w,
           mpfr_rnd_t direction);
int rnorm4d(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_srcptr w,
            mpfr_rnd_t direction);

}  // namespace ulpscope::special
