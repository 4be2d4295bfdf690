// The C++ library calls these names, as in std::exp(2). -fno-builtin-exp does not apply to them,
// so the compiler would put its own value in the place of a call with constant arguments.
#pragma once

#define __builtin_acos ulpscope_same_acos
#define __builtin_acosh ulpscope_same_acosh
#define __builtin_asin ulpscope_same_asin
#define __builtin_asinh ulpscope_same_asinh
#define __builtin_atan ulpscope_same_atan
#define __builtin_atan2 ulpscope_same_atan2
#define __builtin_atanh ulpscope_same_atanh
#define __builtin_cbrt ulpscope_same_cbrt
#define __builtin_cos ulpscope_same_cos
#define __builtin_cosh ulpscope_same_cosh
#define __builtin_erf ulpscope_same_erf
#define __builtin_erfc ulpscope_same_erfc
#define __builtin_exp ulpscope_same_exp
#define __builtin_exp2 ulpscope_same_exp2
#define __builtin_expm1 ulpscope_same_expm1
#define __builtin_hypot ulpscope_same_hypot
#define __builtin_lgamma ulpscope_same_lgamma
#define __builtin_log ulpscope_same_log
#define __builtin_log10 ulpscope_same_log10
#define __builtin_log1p ulpscope_same_log1p
#define __builtin_log2 ulpscope_same_log2
#define __builtin_pow ulpscope_same_pow
#define __builtin_sin ulpscope_same_sin
#define __builtin_sinh ulpscope_same_sinh
#define __builtin_tan ulpscope_same_tan
#define __builtin_tanh ulpscope_same_tanh
#define __builtin_tgamma ulpscope_same_tgamma

// GCC's own binary32 values are correctly rounded, and so are the same as ours.
#if defined(__clang__) || defined(__CUDACC__)
#define __builtin_acosf ulpscope_same_acosf
#define __builtin_acoshf ulpscope_same_acoshf
#define __builtin_asinf ulpscope_same_asinf
#define __builtin_asinhf ulpscope_same_asinhf
#define __builtin_atanf ulpscope_same_atanf
#define __builtin_atan2f ulpscope_same_atan2f
#define __builtin_atanhf ulpscope_same_atanhf
#define __builtin_cbrtf ulpscope_same_cbrtf
#define __builtin_cosf ulpscope_same_cosf
#define __builtin_coshf ulpscope_same_coshf
#define __builtin_erff ulpscope_same_erff
#define __builtin_erfcf ulpscope_same_erfcf
#define __builtin_expf ulpscope_same_expf
#define __builtin_exp2f ulpscope_same_exp2f
#define __builtin_expm1f ulpscope_same_expm1f
#define __builtin_hypotf ulpscope_same_hypotf
#define __builtin_lgammaf ulpscope_same_lgammaf
#define __builtin_logf ulpscope_same_logf
#define __builtin_log10f ulpscope_same_log10f
#define __builtin_log1pf ulpscope_same_log1pf
#define __builtin_log2f ulpscope_same_log2f
#define __builtin_powf ulpscope_same_powf
#define __builtin_sinf ulpscope_same_sinf
#define __builtin_sinhf ulpscope_same_sinhf
#define __builtin_tanf ulpscope_same_tanf
#define __builtin_tanhf ulpscope_same_tanhf
#define __builtin_tgammaf ulpscope_same_tgammaf
#endif
