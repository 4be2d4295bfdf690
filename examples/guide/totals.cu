// Adds up a million masses in 16 cells. Build it with: nvcc -g -o totals totals.cu
#include <cstdio>

__global__ void set_masses(float* mass) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  mass[i] = 1 + sinf(i) / 2;
}

__global__ void add_to_cells(const float* mass, float* cells) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&cells[i % 16], mass[i]);
}

int main() {
  float* mass = nullptr;
  float* cells = nullptr;
  float totals[16];
  cudaMalloc(&mass, 4096 * 256 * sizeof(float));
  cudaMalloc(&cells, sizeof totals);
  cudaMemset(cells, 0, sizeof totals);
  set_masses<<<4096, 256>>>(mass);
  add_to_cells<<<4096, 256>>>(mass, cells);
  cudaMemcpy(totals, cells, sizeof totals, cudaMemcpyDeviceToHost);
  std::printf("%.9g\n", totals[0]);
}
