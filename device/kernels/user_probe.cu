// Compiled as far as PTX and never run. It calls a user's function with nothing of ours around it,
// to show what the function itself needs.
#define ULPSCOPE_PROBE
#ifdef ULPSCOPE_WITHOUT_LONG_DOUBLE
#pragma nv_diag_error 20208
#endif

#include "user_source.cpp"

#ifdef ULPSCOPE_HAS_SIGNATURE
extern "C" __global__ void ulpscope_probe(long stride, unsigned long long* words) {
  ulpscope_user_case(stride, words, words);
}
#else
template <class T, class... Operands>
void ulpscope_call_with(T (*function)(Operands...), T* values) {
  *values = function(*static_cast<volatile Operands*>(values)...);
}

template <class T, class... Operands>
T ulpscope_result_of(T (*function)(Operands...));

extern "C" __global__ void ulpscope_probe(
    decltype(ulpscope_result_of(ulpscope_user_function))* values) {
  ulpscope_call_with(ulpscope_user_function, values);
}
#endif

#ifndef ULPSCOPE_USE_SAME_MATH  // Else the source's calls no longer have those names.
// NVRTC lets a source replace a function of CUDA's library, for our code too, where nvcc goes on
// calling its own. A second definition makes the first an error.
template <class Result, class... Operands>
Result ulpscope_unknown(Operands...);

#define ULPSCOPE_DEFINE_ONE(name, T) \
  extern "C" auto name(T x) -> decltype(name(x)) { return ulpscope_unknown<decltype(name(x))>(x); }
#define ULPSCOPE_DEFINE_TWO(name, T) \
  extern "C" T name(T x, T y) { return ulpscope_unknown<T>(x, y); }
#define ULPSCOPE_DEFINE_BOTH_OF_ONE(name) \
  ULPSCOPE_DEFINE_ONE(name, double) ULPSCOPE_DEFINE_ONE(name##f, float)
#define ULPSCOPE_DEFINE_BOTH_OF_TWO(name) \
  ULPSCOPE_DEFINE_TWO(name, double) ULPSCOPE_DEFINE_TWO(name##f, float)
#define ULPSCOPE_DEFINE_INTRINSIC(name) ULPSCOPE_DEFINE_ONE(name, float)

// clang-format off
#define ULPSCOPE_CUDA_ADDS(X) \
  X(cospi) X(cyl_bessel_i0) X(cyl_bessel_i1) X(erfcinv) X(erfcx) X(erfinv) X(exp10) X(j0) X(j1) \
  X(normcdf) X(normcdfinv) X(rcbrt) X(rsqrt) X(sinpi) X(y0) X(y1)
#define ULPSCOPE_INTRINSICS(X) \
  X(__cosf) X(__exp10f) X(__expf) X(__log10f) X(__log2f) X(__logf) X(__sinf) X(__tanf)
// clang-format on

#undef pow
ULPSCOPE_OF_ONE_NUMBER(ULPSCOPE_DEFINE_BOTH_OF_ONE)
ULPSCOPE_CUDA_ADDS(ULPSCOPE_DEFINE_BOTH_OF_ONE)
ULPSCOPE_OF_TWO_NUMBERS(ULPSCOPE_DEFINE_BOTH_OF_TWO)
ULPSCOPE_INTRINSICS(ULPSCOPE_DEFINE_INTRINSIC)
extern "C" double fma(double x, double y, double z) { return ulpscope_unknown<double>(x, y, z); }
extern "C" float fmaf(float x, float y, float z) { return ulpscope_unknown<float>(x, y, z); }
#endif
