// A Buckingham pair force, tabulated for docs/guide.md. The tables beside this file are from an
// H100 and its host:  nvcc -O2 pair.cu && ./a.out
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>

template <class Real>
__host__ __device__ Real force(Real r) {
  const Real r2 = r * r;
  const Real repulsion = std::exp(-2.75f * r);
  return 3833 * repulsion - 1050 / (r2 * r2 * r2 * r);
}

constexpr int rows = 256;

__host__ __device__ float distance(int row) { return 2 + row / 64.0f; }

__global__ void tabulate(float* table) { table[threadIdx.x] = force(distance(threadIdx.x)); }

template <class Value>
void write(const char* name, int digits, Value value_at) {
  std::FILE* file = std::fopen(name, "w");
  std::fprintf(file, "r,force\n");
  for (int row = 0; row < rows; ++row) {
    std::fprintf(file, "%.9g,%.*g\n", distance(row), digits, value_at(row));
  }
  std::fclose(file);
}

int main() {
  float* on_gpu = nullptr;
  float table[rows];
  cudaMalloc(&on_gpu, sizeof table);
  tabulate<<<1, rows>>>(on_gpu);
  if (cudaMemcpy(table, on_gpu, sizeof table, cudaMemcpyDeviceToHost) != cudaSuccess) {
    return 1;
  }
  write("gpu.csv", 9, [&](int row) { return table[row]; });
  write("cpu.csv", 9, [](int row) { return force(distance(row)); });
  write("double.csv", 17, [](int row) { return force<double>(distance(row)); });
}
