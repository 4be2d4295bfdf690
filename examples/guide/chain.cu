// The force on each atom of a chain from all the others, on a CPU and on a GPU, for docs/guide.md.
#include <cmath>

constexpr int tile_size = 64;

__host__ __device__ inline float pull(float distance) {
  const float r2 = distance * distance + 0.25f;
  return distance * std::exp(-0.3f * r2) / r2;
}

void forces_cpu(const float* x, float* force, int n) {
  for (int i = 0; i < n; ++i) {
    force[i] = 0;
    for (int j = 0; j < n; ++j) {
      force[i] += pull(x[j] - x[i]);
    }
  }
}

__global__ void forces(const float* x, float* force, int n) {
  __shared__ float tile[tile_size];
  const int i = blockIdx.x * tile_size + threadIdx.x;
  float sum = 0;
  for (int first = 0; first < n; first += tile_size) {
    if (first + threadIdx.x < n) {
      tile[threadIdx.x] = x[first + threadIdx.x];
    }
    __syncthreads();
    float part = 0;
    for (int j = 0; i < n && j < min(tile_size, n - first); ++j) {
      part += pull(tile[j] - x[i]);
    }
    sum += part;
#ifndef ONE_BARRIER
    __syncthreads();
#endif
  }
  if (i < n) {
    force[i] = sum;
  }
}
