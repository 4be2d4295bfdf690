// The kernels of cases.cu.
#include <cooperative_groups.h>

#include <cstdio>

struct Line {
  float slope;
  int n;
  const float* x;
};

struct Arrays {
  char tag;
  float* values;
  float* sums;
  void* on_host;
};

__constant__ float offset = 1;
__device__ float totals[16];

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(float* x, float factor, int n) {
  if (const int i = thread_number(); i < n) {
    x[i] *= factor;
  }
}

__global__ void axpy(Line line, float* y) {
  if (const int i = thread_number(); i < line.n) {
    y[i] += line.slope * line.x[i];
  }
}

__global__ void add_offset(float* x, int n) {
  if (const int i = thread_number(); i < n) {
    x[i] = x[i] * x[i] + offset;
  }
}

__global__ void root_below(float* x, float limit, int n) {
  if (const int i = thread_number(); i < n) {
    x[i] = sqrtf(x[i] - limit);
  }
}

__global__ void roots_from_one(float* x, float limit) {
  x[thread_number() + 1] = sqrtf(x[thread_number() + 1] - limit);
}

__global__ void atomic_sum(const float* x, float* sums, int n) {
  if (const int i = thread_number(); i < n) {
    atomicAdd(&sums[i % 16], x[i]);
  }
}

__global__ void racing_sum(const float* x, float* sums, int n) {
  if (const int i = thread_number(); i < n) {
    sums[i % 16] += x[i];
  }
}

__global__ void sum_into_variable(const float* x, int n) {
  if (const int i = thread_number(); i < n) {
    atomicAdd(&totals[i % 16], x[i]);
  }
}

__global__ void sum_through_pointers(const Arrays* arrays) {
  atomicAdd(&arrays->sums[thread_number() % 16], arrays->values[thread_number()]);
}

__global__ void sum_of_members(Arrays arrays) {
  atomicAdd(&arrays.sums[thread_number() % 16], arrays.values[thread_number()]);
}

__global__ void sum_if_wanted(const float* x, float* const* sums) {
  if (*sums != nullptr) {
    atomicAdd(*sums + thread_number() % 16, x[thread_number()]);
  }
}

__global__ void store_pointer(float** place, float* pointer) { *place = pointer; }

__global__ void store_number(unsigned long long* place, unsigned long long number) {
  *place = number * 3;
}

__global__ void clear_half(unsigned* half) { *half = 0; }

__global__ void list_arrivals(float* const* cells, float** list, int* count) {
  list[atomicAdd(count, 1)] = cells[blockIdx.x];
}

__global__ void from_shared(float* x) {
  __shared__ volatile float tile[256];
  if (threadIdx.x < 200) {
    tile[threadIdx.x] = x[thread_number()];
  }
  __syncthreads();
  x[thread_number()] = x[thread_number()] * 0.5F + tile[255 - threadIdx.x];
}

__global__ void shifted_sum(const float* x, float* sums, long shift) {
  atomicAdd(&sums[shift + thread_number() % 16], x[thread_number()]);
}

__global__ void write_time(unsigned char* bytes, unsigned long size) {
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  for (int place = 1; place <= 3; ++place) {
    bytes[size - place] = time >> (8 * place);
  }
}

__global__ void print_first(float* x) { printf("%g\n", x[0]); }

__global__ void print_and_clear(float* x) {
  printf("%g\n", x[0]);
  x[0] = 0;
}

__global__ void through_heap(float* x) {
  float* volatile own = new float(x[0]);
  x[1] = *own;
  delete own;
}

__global__ void reverse_together(float* x) {
  const float value = x[gridDim.x * blockDim.x - 1 - thread_number()];
  cooperative_groups::this_grid().sync();
  x[thread_number()] = value;
}
