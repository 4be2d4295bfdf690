// The throughput of <ulpscope/same_math.h> on a GPU, beside that of CUDA's own functions.
//
//   nvcc -arch=native -Iinclude tests/bench/same_math_speed.cu && ./a.out
//
// The inputs stay in the first cache, so that arithmetic alone sets the time. A kernel that reads
// each input once from the GPU's memory loses less.
#include <ulpscope/same_math.h>

#include <algorithm>
#include <cstdlib>

#include "same_math_inputs.h"

constexpr int count = 8192;
constexpr int threads = 256;
constexpr int blocks = 8448;
constexpr int steps = 2 * count / threads - 2;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    std::exit(2);
  }
}

template <class Function, class Float>
__global__ void apply(const Float* __restrict__ inputs, Float* sums, int rounds) {
  Float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const Float* const mine = inputs + threadIdx.x;
#pragma unroll 2
    for (int step = 0; step < steps; ++step) {
      sum += Function::of(mine + step * (threads / 2));
    }
  }
  sums[blockIdx.x * threads + threadIdx.x] = sum;
}

template <class Function, class Float>
double picoseconds(const char* function) {
  constexpr int rounds = 4;
  const auto inputs = same_math_bench::inputs_for<Float>(function, count + threads);
  Float* memory = nullptr;
  check(cudaMalloc(&memory, (inputs.size() + blocks * threads) * sizeof(Float)));
  check(cudaMemcpy(memory, inputs.data(), inputs.size() * sizeof(Float), cudaMemcpyHostToDevice));
  cudaEvent_t start;
  cudaEvent_t end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  float best = 1e9F;
  for (int repeat = 0; repeat < 4; ++repeat) {
    check(cudaEventRecord(start));
    apply<Function><<<blocks, threads>>>(memory, memory + inputs.size(), rounds);
    check(cudaGetLastError());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    best = std::min(best, milliseconds);
  }
  check(cudaFree(memory));
  return best * 1e9 / (double{rounds} * steps * blocks * threads);
}

#define CALLER(Name, call)                       \
  struct Name {                                  \
    template <class Float>                       \
    static __device__ Float of(const Float* x) { \
      return call;                               \
    }                                            \
  };
#define UNARY(name, Type) \
  CALLER(Cuda##Type, ::name(x[0])) CALLER(Same##Type, ulpscope::same::name(x[0]))
#define BINARY(name, Type)                     \
  CALLER(Cuda##Type, ::name(x[0], x[threads])) \
  CALLER(Same##Type, ulpscope::same::name(x[0], x[threads]))
ULPSCOPE_SAME_MATH_UNARY(UNARY)
ULPSCOPE_SAME_MATH_BINARY(BINARY)

int main() {
  same_math_bench::Table table("CUDA", "ps");
#define ROW(name, Type)                                                                          \
  table.add(#name, picoseconds<Cuda##Type, float>(#name), picoseconds<Same##Type, float>(#name), \
            picoseconds<Cuda##Type, double>(#name), picoseconds<Same##Type, double>(#name));
  ULPSCOPE_SAME_MATH_UNARY(ROW)
  ULPSCOPE_SAME_MATH_BINARY(ROW)
}
