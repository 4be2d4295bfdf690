// One fault for each of compute-sanitizer's tools, which scripts/sanitize expects it to report.

__device__ float for_memcheck(float x) {
  auto* block = static_cast<volatile float*>(malloc(sizeof(float)));
  return block == nullptr ? x : block[1];
}

// ulpscope refuses code that involves other threads, so its probe is not shown that.
__device__ float for_racecheck(float x) {
#ifndef ULPSCOPE_PROBE
  __shared__ volatile float shared;
  shared = x;
  x = shared;
#endif
  return x;
}

__device__ float for_initcheck(float x) {
  auto* block = static_cast<volatile float*>(malloc(sizeof(float)));
  return block == nullptr ? x : block[0];
}

__device__ float for_synccheck(float x) {
#ifndef ULPSCOPE_PROBE
  __syncwarp(~(1U << threadIdx.x % 32));
#endif
  return x;
}
