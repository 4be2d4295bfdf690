// The baseline: one kernel that holds every binary32 result against the binary64 function, and
// keeps the largest error, the number misrounded and the sum of the bits. NAME is defined when it
// is built.
#define JOINED(a, b) a##b
#define SINGLE(name) JOINED(name, f)

extern "C" __global__ void plain_sweep(unsigned long long* totals) {
  unsigned long long misrounded = 0;
  unsigned long long bit_sum = 0;
  double worst = 0;
  for (unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x; i < 1ULL << 32;
       i += gridDim.x * blockDim.x) {
    const float x = __uint_as_float(static_cast<unsigned>(i));
    const float got = SINGLE(NAME)(x);
    const double exact = NAME(static_cast<double>(x));
    const float rounded = static_cast<float>(exact);
    if (got == got) {
      bit_sum += __float_as_uint(got);
      misrounded += got != rounded;
    }
    if (isfinite(got) && isfinite(rounded)) {
      const int exponent = max((__double2hiint(exact) >> 20 & 0x7ff) - 1023, -126);
      worst = fmax(worst, fabs(got - exact) * __hiloint2double((1023 + 23 - exponent) << 20, 0));
    }
  }
  atomicMax(&totals[0], static_cast<unsigned long long>(__double_as_longlong(worst)));
  atomicAdd(&totals[1], misrounded);
  atomicAdd(&totals[2], bit_sum);
}
