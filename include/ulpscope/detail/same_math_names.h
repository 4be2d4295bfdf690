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
// The prefix differs from that of the builtins and intrinsics, since a source's own expf may call
// those.
#ifdef __CUDA_ARCH__
#define acos ulpscope_gpu_acos
#define acosf ulpscope_gpu_acosf
#define acosh ulpscope_gpu_acosh
#define acoshf ulpscope_gpu_acoshf
#define asin ulpscope_gpu_asin
#define asinf ulpscope_gpu_asinf
#define asinh ulpscope_gpu_asinh
#define asinhf ulpscope_gpu_asinhf
#define atan ulpscope_gpu_atan
#define atanf ulpscope_gpu_atanf
#define atan2 ulpscope_gpu_atan2
#define atan2f ulpscope_gpu_atan2f
#define atanh ulpscope_gpu_atanh
#define atanhf ulpscope_gpu_atanhf
#define cbrt ulpscope_gpu_cbrt
#define cbrtf ulpscope_gpu_cbrtf
#define cos ulpscope_gpu_cos
#define cosf ulpscope_gpu_cosf
#define cosh ulpscope_gpu_cosh
#define coshf ulpscope_gpu_coshf
#define erf ulpscope_gpu_erf
#define erff ulpscope_gpu_erff
#define erfc ulpscope_gpu_erfc
#define erfcf ulpscope_gpu_erfcf
#define exp ulpscope_gpu_exp
#define expf ulpscope_gpu_expf
#define exp10 ulpscope_gpu_exp10
#define exp10f ulpscope_gpu_exp10f
#define exp2 ulpscope_gpu_exp2
#define exp2f ulpscope_gpu_exp2f
#define expm1 ulpscope_gpu_expm1
#define expm1f ulpscope_gpu_expm1f
#define hypot ulpscope_gpu_hypot
#define hypotf ulpscope_gpu_hypotf
#define lgamma ulpscope_gpu_lgamma
#define lgammaf ulpscope_gpu_lgammaf
#define log ulpscope_gpu_log
#define logf ulpscope_gpu_logf
#define log10 ulpscope_gpu_log10
#define log10f ulpscope_gpu_log10f
#define log1p ulpscope_gpu_log1p
#define log1pf ulpscope_gpu_log1pf
#define log2 ulpscope_gpu_log2
#define log2f ulpscope_gpu_log2f
#define pow ulpscope_gpu_pow
#define powf ulpscope_gpu_powf
#define sin ulpscope_gpu_sin
#define sinf ulpscope_gpu_sinf
#define sincos ulpscope_gpu_sincos
#define sincosf ulpscope_gpu_sincosf
#define sinh ulpscope_gpu_sinh
#define sinhf ulpscope_gpu_sinhf
#define tan ulpscope_gpu_tan
#define tanf ulpscope_gpu_tanf
#define tanh ulpscope_gpu_tanh
#define tanhf ulpscope_gpu_tanhf
#define tgamma ulpscope_gpu_tgamma
#define tgammaf ulpscope_gpu_tgammaf
#endif
