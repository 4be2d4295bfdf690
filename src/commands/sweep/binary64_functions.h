#pragma once

/// Binary64 versions of the functions that the C library lacks. As for every `Twin`, the filter
/// needs their relative error to be below 2^-48, which each sweep checks against MPFR at sampled
/// inputs.
namespace ulpscope::sweep::binary64 {

/// sin(pi (x + quarters / 2)), with the zeros' signs of IEEE 754 9.2.1.
double sin_pi(double x, int quarters);
double log_gamma(double x);
double erfcx(double x);
double erfinv(double x);
double erfcinv(double x);
double normcdf(double x);
double normcdfinv(double x);
double modified_bessel(double x, int order);  // I0 or I1.

}  // namespace ulpscope::sweep::binary64
