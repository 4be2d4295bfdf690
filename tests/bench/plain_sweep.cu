// The baselines of sweep_gpu. RESULT is defined when they are built, as an expression in a and b.

// Evaluates at every binary32 input, and only sums the bits of the results that are not NaN.
extern "C" __global__ void only_evaluating(unsigned long long* totals) {
  unsigned long long bit_sum = 0;
  for (unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x; i < 1ULL << 32;
       i += gridDim.x * blockDim.x) {
    const float a = __uint_as_float(static_cast<unsigned>(i));
    [[maybe_unused]] const float b = a;
    const float got = RESULT;
    bit_sum += got == got ? __float_as_uint(got) : 0;
  }
  atomicAdd(&totals[0], bit_sum);
}

// Divides each of the first 2^18 numbers from 1 by every number from 1 to 2, a thread for each
// divisor. It sums the results' bits, and counts those that are not IEEE 754's.
extern "C" __global__ void plain_quotients(unsigned long long* totals) {
  const unsigned place = blockIdx.x * blockDim.x + threadIdx.x;
  if (place > 1 << 23) {
    return;
  }
  const float b = __uint_as_float(0x3f800000 + place);
  unsigned long long bit_sum = 0;
  unsigned misrounded = 0;
  for (unsigned i = 0; i < 1 << 18; ++i) {
    const float a = __uint_as_float(0x3f800000 + i);
    const float got = RESULT;
    bit_sum += __float_as_uint(got);
    misrounded += fabsf(__fmaf_rn(got, -b, a)) > b * (a <= b ? 0x1p-25F : 0x1p-24F);
  }
  atomicAdd(&totals[0], bit_sum);
  atomicAdd(&totals[1], static_cast<unsigned long long>(misrounded));
}
