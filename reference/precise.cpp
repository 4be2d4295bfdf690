#include "reference/precise.h"

#include <map>

namespace ulpscope {
namespace {

using MpfrOperands = std::span<const mpfr_srcptr>;

int precise_reciprocal(mpfr_ptr result, MpfrOperands x) {
  return mpfr_ui_div(result, 1, x[0], MPFR_RNDZ);
}

template <auto holds, bool wanted = true>
int precise_predicate(mpfr_ptr result, MpfrOperands x) {
  return mpfr_set_ui(result, (holds(x[0], x[1]) != 0) == wanted ? 1 : 0, MPFR_RNDZ);
}

}  // namespace

PreciseFormula precise_formula(const Operation& operation) {
  static const std::map<std::string, PreciseFormula> basic{
      {"add", precisely<mpfr_add, 0, 1>},
      {"sub", precisely<mpfr_sub, 0, 1>},
      {"mul", precisely<mpfr_mul, 0, 1>},
      {"div", precisely<mpfr_div, 0, 1>},
      {"sqrt", precisely<mpfr_sqrt, 0>},
      {"fma", precisely<mpfr_fma, 0, 1, 2>},
      {"rcp", precise_reciprocal},
      {"remainder", precisely<mpfr_remainder, 0, 1>},
      {"fmod", precisely<mpfr_fmod, 0, 1>},
      {"neg", precisely<mpfr_neg, 0>},
      {"abs", precisely<mpfr_abs, 0>},
      {"copysign", precisely<mpfr_copysign, 0, 1>},
      {"fmin", precisely<mpfr_min, 0, 1>},
      {"fmax", precisely<mpfr_max, 0, 1>},
      {"equal", precise_predicate<mpfr_equal_p>},
      {"not_equal", precise_predicate<mpfr_equal_p, false>},
      {"less", precise_predicate<mpfr_less_p>},
      {"less_equal", precise_predicate<mpfr_lessequal_p>},
      {"greater", precise_predicate<mpfr_greater_p>},
      {"greater_equal", precise_predicate<mpfr_greaterequal_p>},
      {"floor", precisely<mpfr_rint_floor, 0>},
      {"ceil", precisely<mpfr_rint_ceil, 0>},
      {"trunc", precisely<mpfr_rint_trunc, 0>},
      {"round", precisely<mpfr_rint_round, 0>},
      {"rint", precisely<mpfr_rint_roundeven, 0>},
      {"nearbyint", precisely<mpfr_rint_roundeven, 0>}};
  if (operation.family == Family::conversion) {
    return !operation.result->is_integer() || operation.follows_rounding
               ? precisely<mpfr_set, 0>
               : precisely<mpfr_rint_trunc, 0>;
  }
  const auto found = basic.find(operation.name);
  return found != basic.end() ? found->second : precise_library_formula(operation.name);
}

Real leading_bits(mpfr_srcptr value) {
  SmallFloat cut(Real::zero(), two_limb_precision);
  const int ternary = (mpfr_set)(cut, value, MPFR_RNDZ);
  return to_real(cut, ternary);
}

}  // namespace ulpscope
