// Prints a digest of each function's results in each format. Built by nvcc it runs on the GPU, and
// built with -x c++ it runs on the CPU. Every build must print the same.
//
//   digests COUNT [FILE...]
//
// The files add binary64 inputs, one to a line, as CORE-MATH's lists of hard cases have them.
// Their order counts, and a shell sorts *.wc by its locale.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "inputs.h"

namespace {

using namespace same_math_inputs;

struct Job {
  Word count;
  const double* listed;
  Word listed_count;
};

struct Digests {
  Word of_32;
  Word of_64;
};

/// Binary32 gets a sixteenth of the inputs; sweep tries all of those.
template <class Function>
ULPSCOPE_SAME_FUNCTION Digests digests_of(Job job, Word first, Word step) {
  Digests sums{0, 0};
  for (Word index = first; index < job.count + job.listed_count; index += step) {
    const double x = index < job.count ? binary64_input(index) : job.listed[index - job.count];
    sums.of_64 += mixed(bits_of(Function::of(x, binary64_input(~index))) ^ mixed(index));
  }
  for (Word index = first; index < job.count / 16; index += step) {
    const float result = Function::of(binary32_input(index), binary32_input(~index));
    sums.of_32 += mixed(float_bits(result) ^ mixed(index));
  }
  return sums;
}

#ifdef __CUDACC__

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    exit(2);
  }
}

template <class Function>
__global__ void add_digests(Job job, Digests* total) {
  const Digests sums =
      digests_of<Function>(job, blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
  atomicAdd(&total->of_32, sums.of_32);
  atomicAdd(&total->of_64, sums.of_64);
}

template <class Function>
Digests all_digests(Job job) {
  Digests* memory = nullptr;
  const size_t listed_bytes = job.listed_count * sizeof(double);
  check(cudaMalloc(&memory, sizeof(Digests) + listed_bytes));
  check(cudaMemset(memory, 0, sizeof(Digests)));
  check(cudaMemcpy(memory + 1, job.listed, listed_bytes, cudaMemcpyHostToDevice));
  job.listed = reinterpret_cast<double*>(memory + 1);
  add_digests<Function><<<2048, 256>>>(job, memory);
  check(cudaGetLastError());
  Digests total{};
  check(cudaMemcpy(&total, memory, sizeof total, cudaMemcpyDeviceToHost));
  check(cudaFree(memory));
  return total;
}

#else

struct Share {
  Job job;
  Word first;
  Word step;
  Digests sums;
  pthread_t thread;
};

template <class Function>
void* work_on(void* pointer) {
  Share& share = *static_cast<Share*>(pointer);
  share.sums = digests_of<Function>(share.job, share.first, share.step);
  return nullptr;
}

template <class Function>
Digests all_digests(Job job) {
  static Share shares[256];
  const Word cores = static_cast<Word>(sysconf(_SC_NPROCESSORS_ONLN));
  const Word threads = cores < 256 ? cores : 256;
  for (Word index = 0; index < threads; ++index) {
    shares[index] = Share{job, index, threads, {0, 0}, {}};
    if (pthread_create(&shares[index].thread, nullptr, work_on<Function>, &shares[index]) != 0) {
      exit(2);
    }
  }
  Digests total{0, 0};
  for (Word index = 0; index < threads; ++index) {
    pthread_join(shares[index].thread, nullptr);
    total.of_32 += shares[index].sums.of_32;
    total.of_64 += shares[index].sums.of_64;
  }
  return total;
}

#endif

#define CALLER(Type, ...)                                      \
  struct Call##Type {                                          \
    template <class Float>                                     \
    static ULPSCOPE_SAME_FUNCTION Float of(Float x, Float y) { \
      static_cast<void>(y);                                    \
      return __VA_ARGS__;                                      \
    }                                                          \
  };
#define UNARY(name, Type) CALLER(Type, ulpscope::same::name(x))
#define BINARY(name, Type) CALLER(Type, ulpscope::same::name(x, y))
ULPSCOPE_SAME_MATH_UNARY(UNARY)
ULPSCOPE_SAME_MATH_BINARY(BINARY)

void print(const char* name, Digests digests) {
  printf("%s %016llx %016llx\n", name, digests.of_32, digests.of_64);
}

}  // namespace

int main(int count, char** words) {
  constexpr Word most_listed = 1 << 22;
  static double listed[most_listed];
  Job job{count > 1 ? strtoull(words[1], nullptr, 10) : 0, listed, 0};
  for (int index = 2; index < count; ++index) {
    FILE* const file = fopen(words[index], "r");
    char line[4096];
    while (file != nullptr && job.listed_count < most_listed &&
           fgets(line, sizeof line, file) != nullptr) {
      listed[job.listed_count++] = strtod(line, nullptr);
    }
    if (file == nullptr || feof(file) == 0) {
      fprintf(stderr, "Could not read all of %s.\n", words[index]);
      return 2;
    }
    fclose(file);
  }
#define ROW(name, Type) print(#name, all_digests<Call##Type>(job));
  ULPSCOPE_SAME_MATH_UNARY(ROW)
  ULPSCOPE_SAME_MATH_BINARY(ROW)
}
