#include "reference/quarter_turns.h"

#include <cmath>

#include "reference/mpfr_bridge.h"

namespace ulpscope {

std::array<double, 3> quarter_turns_in(int exponent) {
  BigFloat turns(std::abs(exponent) + 192);
  mpfr_const_pi(turns, MPFR_RNDN);
  mpfr_ui_div(turns, 2, turns, MPFR_RNDN);
  mpfr_mul_2si(turns, turns, exponent - 2, MPFR_RNDN);
  mpfr_frac(turns, turns, MPFR_RNDN);
  mpfr_mul_2si(turns, turns, 2, MPFR_RNDN);
  const auto take_down_to = [&](int last_bit) {
    const double piece =
        std::ldexp(std::floor(std::ldexp(mpfr_get_d(turns, MPFR_RNDZ), last_bit)), -last_bit);
    mpfr_sub_d(turns, turns, piece, MPFR_RNDN);
    return piece;
  };
  return {take_down_to(27), take_down_to(56), mpfr_get_d(turns, MPFR_RNDN)};
}

}  // namespace ulpscope
