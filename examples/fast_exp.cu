// A quick exponential, as one might write for a softmax: split off a power of two, and fit the
// rest.
//   ulpscope sweep --source examples/fast_exp.cu --function fast_exp --against exp --max-ulp 4
#include <math.h>

__device__ float fast_exp(float x) {
  const float n = rintf(x * 1.44269502F);
  const float r = fmaf(n, -1.42860677e-6F, fmaf(n, -0.693145752F, x));
  float series = 1.0F / 720;
  series = fmaf(series, r, 1.0F / 120);
  series = fmaf(series, r, 1.0F / 24);
  series = fmaf(series, r, 1.0F / 6);
  series = fmaf(series, r, 0.5F);
  series = fmaf(series, r, 1.0F);
  series = fmaf(series, r, 1.0F);
  // Nothing guards this exponent field against overflow.
  return series * __uint_as_float((static_cast<unsigned>(static_cast<int>(n)) + 127) << 23);
}
