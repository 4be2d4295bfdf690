// One fault for each of compute-sanitizer's tools, which scripts/sanitize expects it to report.

__device__ float for_memcheck(float x) {
  auto* block = static_cast<volatile float*>(malloc(sizeof(float)));
  return block == nullptr ? x : block[1];
}

__device__ float for_racecheck(float x) {
  __shared__ volatile float shared;
  shared = x;
  return shared;
}

__device__ float for_initcheck(float x) {
  auto* block = static_cast<volatile float*>(malloc(sizeof(float)));
  return block == nullptr ? x : block[0];
}

__device__ float for_synccheck(float x) {
  __syncwarp(~(1U << threadIdx.x % 32));
  return x;
}
