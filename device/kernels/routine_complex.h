// Stands in for C's and C++'s complex numbers, which CUDA's compiler lacks, so that code with them
// has exact values. Its formulas are the textbook's, so no target's bits may come from it.
template <class T>
struct ulpscope_complex {
  using value_type = T;

  T re;
  T im;

  constexpr ulpscope_complex(T first = 0, T second = 0) : re(first), im(second) {}
  template <class U>
  constexpr ulpscope_complex(const ulpscope_complex<U>& other) : re(other.re), im(other.im) {}

  __host__ __device__ T real() const { return re; }
  __host__ __device__ T imag() const { return im; }
  __host__ __device__ void real(T value) { re = value; }
  __host__ __device__ void imag(T value) { im = value; }
  __host__ __device__ ulpscope_complex operator-() const { return {-re, -im}; }
};

#define ULPSCOPE_ONE(result) \
  template <class T>         \
  __host__ __device__ result

// `w` is the left operand, and `z` the right one. A real operand has no imaginary part to multiply.
#define ULPSCOPE_OPERATOR(op, of_both, of_left, of_right)                                        \
  template <class T, class U>                                                                    \
  __host__ __device__ auto operator op(ulpscope_complex<T> w, ulpscope_complex<U> z) {           \
    return ulpscope_complex<decltype(w.re + z.re)> of_both;                                      \
  }                                                                                              \
  template <class T, class U, class = decltype(U() * 1.0 < 0)>                                   \
  __host__ __device__ auto operator op(ulpscope_complex<T> w, U z) {                             \
    return ulpscope_complex<decltype(w.re + z)> of_left;                                         \
  }                                                                                              \
  template <class T, class U, class = decltype(T() * 1.0 < 0)>                                   \
  __host__ __device__ auto operator op(T w, ulpscope_complex<U> z) {                             \
    return ulpscope_complex<decltype(w + z.re)> of_right;                                        \
  }                                                                                              \
  template <class T, class U>                                                                    \
  __host__ __device__ ulpscope_complex<T>& operator op##=(ulpscope_complex<T>& w, const U & z) { \
    return w = w op z;                                                                           \
  }

ULPSCOPE_ONE(T) norm(ulpscope_complex<T> z) { return z.re * z.re + z.im * z.im; }

ULPSCOPE_OPERATOR(+, (w.re + z.re, w.im + z.im), (w.re + z, w.im), (w + z.re, z.im))
ULPSCOPE_OPERATOR(-, (w.re - z.re, w.im - z.im), (w.re - z, w.im), (w - z.re, -z.im))
ULPSCOPE_OPERATOR(*, (w.re * z.re - w.im * z.im, w.re* z.im + w.im * z.re), (w.re * z, w.im* z),
                  (w * z.re, w* z.im))
ULPSCOPE_OPERATOR(/, ((w.re * z.re + w.im * z.im) / norm(z), (w.im * z.re - w.re * z.im) / norm(z)),
                  (w.re / z, w.im / z), (w * z.re / norm(z), -w* z.im / norm(z)))

ULPSCOPE_ONE(T) real(ulpscope_complex<T> z) { return z.re; }
ULPSCOPE_ONE(T) imag(ulpscope_complex<T> z) { return z.im; }
ULPSCOPE_ONE(T) abs(ulpscope_complex<T> z) { return hypot(z.re, z.im); }
ULPSCOPE_ONE(T) arg(ulpscope_complex<T> z) { return atan2(z.im, z.re); }
ULPSCOPE_ONE(ulpscope_complex<T>) conj(ulpscope_complex<T> z) { return {z.re, -z.im}; }
ULPSCOPE_ONE(ulpscope_complex<T>) exp(ulpscope_complex<T> z) {
  return {exp(z.re) * cos(z.im), exp(z.re) * sin(z.im)};
}

#ifdef ULPSCOPE_IN_C
#define I ulpscope_complex<float>(0, 1)
#define CMPLX ulpscope_complex<double>
#define CMPLXF ulpscope_complex<float>
#define creal(z) real(CMPLX(z))
#define cimag(z) imag(CMPLX(z))
#define cabs(z) abs(CMPLX(z))
#define carg(z) arg(CMPLX(z))
#define cexp(z) exp(CMPLX(z))
#define conj(z) conj<double>(z)
#define crealf(z) real(CMPLXF(z))
#define cimagf(z) imag(CMPLXF(z))
#define cabsf(z) abs(CMPLXF(z))
#define cargf(z) arg(CMPLXF(z))
#define cexpf(z) exp(CMPLXF(z))
#define conjf(z) conj<float>(z)
#else
namespace std {
using ::abs;
using ::arg;
using ::conj;
using ::exp;
using ::imag;
using ::norm;
using ::real;
using ::ulpscope_complex;
}  // namespace std
#endif
