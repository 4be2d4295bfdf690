// Three activation functions as people write them, for sweep_gpu.
#include <math.h>

__device__ float sigmoid(float x) { return 1.0F / (1.0F + expf(-x)); }
__device__ float gelu(float x) { return 0.5F * x * (1.0F + erff(x * 0.70710678F)); }
__device__ float softplus(float x) { return x > 20.0F ? x : log1pf(expf(x)); }
