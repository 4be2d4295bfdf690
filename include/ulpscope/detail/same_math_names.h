// For CUDA's compilers, which ignore a second definition of their own functions. The names are
// replaced wherever they stand, so variables and members that share them stay consistent.
// There is no guard: ulpscope's own kernels take these macros away, and include this again.

// CUDA has its own version of these for the host too.
#define cospi ulpscope_same_cospi
#define cospif ulpscope_same_cospif
#define rsqrt ulpscope_same_rsqrt
#define rsqrtf ulpscope_same_rsqrtf
#define sincospi ulpscope_same_sincospi
#define sincospif ulpscope_same_sincospif
#define sinpi ulpscope_same_sinpi
#define sinpif ulpscope_same_sinpif

// Host code reaches the others through the library, so the names that it links by stay as they are.
#ifdef __CUDA_ARCH__
#define acos ulpscope_same_acos
#define acosf ulpscope_same_acosf
#define acosh ulpscope_same_acosh
#define acoshf ulpscope_same_acoshf
#define asin ulpscope_same_asin
#define asinf ulpscope_same_asinf
#define asinh ulpscope_same_asinh
#define asinhf ulpscope_same_asinhf
#define atan ulpscope_same_atan
#define atanf ulpscope_same_atanf
#define atan2 ulpscope_same_atan2
#define atan2f ulpscope_same_atan2f
#define atanh ulpscope_same_atanh
#define atanhf ulpscope_same_atanhf
#define cbrt ulpscope_same_cbrt
#define cbrtf ulpscope_same_cbrtf
#define cos ulpscope_same_cos
#define cosf ulpscope_same_cosf
#define cosh ulpscope_same_cosh
#define coshf ulpscope_same_coshf
#define erf ulpscope_same_erf
#define erff ulpscope_same_erff
#define erfc ulpscope_same_erfc
#define erfcf ulpscope_same_erfcf
#define exp ulpscope_same_exp
#define expf ulpscope_same_expf
#define exp10 ulpscope_same_exp10
#define exp10f ulpscope_same_exp10f
#define exp2 ulpscope_same_exp2
#define exp2f ulpscope_same_exp2f
#define expm1 ulpscope_same_expm1
#define expm1f ulpscope_same_expm1f
#define hypot ulpscope_same_hypot
#define hypotf ulpscope_same_hypotf
#define lgamma ulpscope_same_lgamma
#define lgammaf ulpscope_same_lgammaf
#define log ulpscope_same_log
#define logf ulpscope_same_logf
#define log10 ulpscope_same_log10
#define log10f ulpscope_same_log10f
#define log1p ulpscope_same_log1p
#define log1pf ulpscope_same_log1pf
#define log2 ulpscope_same_log2
#define log2f ulpscope_same_log2f
#define pow ulpscope_same_pow
#define powf ulpscope_same_powf
#define sin ulpscope_same_sin
#define sinf ulpscope_same_sinf
#define sincos ulpscope_same_sincos
#define sincosf ulpscope_same_sincosf
#define sinh ulpscope_same_sinh
#define sinhf ulpscope_same_sinhf
#define tan ulpscope_same_tan
#define tanf ulpscope_same_tanf
#define tanh ulpscope_same_tanh
#define tanhf ulpscope_same_tanhf
#define tgamma ulpscope_same_tgamma
#define tgammaf ulpscope_same_tgammaf
#endif
