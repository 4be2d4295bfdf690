// Kernels that each use one of CUDA's features, with a CPU version of the same formula.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <numeric>
#include <vector>

float sum_cpu(const float* x, int n) {
  const std::vector<float> copy(x, x + n);
  return std::accumulate(copy.begin(), copy.end(), 0.0f);
}

__global__ void sum_by_shuffles(const float* x, int n, float* total) {
  extern __shared__ float of_warps[];
  float own = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    own += x[i];
  }
  for (int gap = 16; gap > 0; gap /= 2) {
    own += __shfl_down_sync(~0u, own, gap);
  }
  if (threadIdx.x % 32 == 0) {
    of_warps[threadIdx.x / 32] = own;
  }
  __syncthreads();
  for (int warp = 1; threadIdx.x == 0 && warp < blockDim.x / 32; ++warp) {
    own += of_warps[warp];
  }
  if (threadIdx.x == 0) {
    *total = own;
  }
}

__global__ void sum_by_cub(const float* x, int n, float* total) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage room;
  const float all = Reduce(room).Sum(threadIdx.x < n ? x[threadIdx.x] : 0.0f);
  if (threadIdx.x == 0) {
    *total = all;
  }
}

__global__ void sum_by_groups(const float* x, int n, float* total) {
  namespace cg = cooperative_groups;
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  float own = 0;
  for (int i = warp.thread_rank(); i < n; i += warp.size()) {
    own += x[i];
  }
  *total = cg::reduce(warp, own, cg::plus<float>());
}

__global__ void sum_by_atomics(const float* x, int n, float* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    atomicAdd(total, x[i]);
  }
}

__global__ void sum_by_swaps(const float* x, int n, float* total) {
  int* const word = reinterpret_cast<int*>(total);
  for (int seen = *word, assumed = ~seen; threadIdx.x < n && seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(word, assumed, __float_as_int(__int_as_float(assumed) + x[threadIdx.x]));
  }
}

__device__ unsigned finished = 0;

__global__ void sum_in_last_block(const float* x, int n, float* parts, float* total) {
  float own = 0;
  for (int i = blockIdx.x; i < n; i += gridDim.x) {
    own += x[i];
  }
  parts[blockIdx.x] = own;
  __threadfence();
  if (atomicInc(&finished, gridDim.x) == gridDim.x - 1) {
    *total = 0;
    for (int block = 0; block < gridDim.x; ++block) {
      *total += static_cast<volatile float*>(parts)[block];
    }
  }
}

void scan_cpu(const double* x, double* y) {
  for (int i = 0; i < 64; ++i) {
    y[i] = x[i] + (i == 0 ? 0 : y[i - 1]);
  }
}

__global__ void scan_by_cub(const double* x, double* y) {
  using Scan = cub::BlockScan<double, 64>;
  __shared__ Scan::TempStorage room;
  Scan(room).InclusiveSum(x[threadIdx.x], y[threadIdx.x]);
}

void axpy_cpu(float a, const float* x, float* y, int n) {
  for (int i = 0; i < n; ++i) {
    y[i] = a * x[i] + y[i];
  }
}

template <class Pair, class One>
__global__ void axpy_in_pairs(One a, const Pair* x, Pair* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (2 * i < n) {
    y[i] = __hfma2(Pair(a, a), x[i], y[i]);
  }
}

__global__ void axpy_in_fours(float a, const float4* x, float4* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; 4 * i < n; i += gridDim.x * blockDim.x) {
    const float4 own = __ldg(x + i);
    y[i] = {a * own.x + y[i].x, a * own.y + y[i].y, a * own.z + y[i].z, a * own.w + y[i].w};
  }
}

struct Body {
  float x;
  double v;
  int kind;
};

struct Step {
  float dt;
  Body* bodies;
  short count;
};

__constant__ float drag[2];
static __device__ const float gravity[3] = {0.1f, 0.2f, 9.81f};

__global__ void advance(Step p) {
  if (threadIdx.x < p.count) {
    Body& body = p.bodies[threadIdx.x];
    body.v += (gravity[threadIdx.x % 3] - drag[body.kind & 1] * body.v) * p.dt;
    body.x += static_cast<float>(body.v) * p.dt;
  }
}

void cube_cpu(const float* x, float* y, int nx, int ny, int nz) {
  for (int i = 0; i < nx * ny * nz; ++i) {
    y[i] = x[i] * (i % nx) + sinf(x[i]) * (i / nx % ny) - (i / nx / ny);
  }
}

__global__ void cube(const float* x, float* y, int nx, int ny, int nz) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  const int k = blockIdx.z * blockDim.z + threadIdx.z;
  if (i < nx && j < ny && k < nz) {
    const int place = (k * ny + j) * nx + i;
    y[place] = x[place] * i + __sinf(x[place]) * j - k;
  }
}

int positives_cpu(const float* x) {
  int count = 0;
  for (int i = 0; i < 64; ++i) {
    count += x[i] > 0 ? 1 : 0;
  }
  return count;
}

__global__ void positives(const float* x, int* count) {
  const int in_warp = __popc(__ballot_sync(~0u, x[threadIdx.x] > 0));
  if (__syncthreads_or(in_warp) != 0 && threadIdx.x % 32 == 0) {
    atomicAdd(count, in_warp);
  } else if (threadIdx.x % 32 == 0) {
    atomicAdd(count, 0);
  }
}

__global__ void rotate(const cuDoubleComplex* z, cuDoubleComplex by, cuDoubleComplex* turned) {
  turned[threadIdx.x] = cuCmul(z[threadIdx.x], by);
  printf("%g\n", turned[threadIdx.x].x);
}

void product_cpu(const float* a, const float* b, float* c) {
  for (int i = 0; i < 256; ++i) {
    for (int k = 0; k < 16; ++k) {
      c[i] += a[i / 16 * 16 + k] * b[k * 16 + i % 16];
    }
  }
}

template <class Narrow>
__global__ void product_by_wmma(const Narrow* a, const Narrow* b, float* c) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, Narrow, row_major> left;
  fragment<matrix_b, 16, 16, 16, Narrow, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  load_matrix_sync(sum, c, 16, mem_row_major);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, 16, mem_row_major);
}

__global__ void product_by_mma(const __half* a, const __half* b, float* c) {
  const int row = threadIdx.x / 4;
  const int pair = threadIdx.x % 4 * 2;
  const auto packed = [](__half low, __half high) {
    return unsigned{__half_as_ushort(high)} << 16 | __half_as_ushort(low);
  };
  const auto of_a = [&](int i, int k) { return packed(a[i * 16 + k], a[i * 16 + k + 1]); };
  const auto of_b = [&](int k, int j) { return packed(b[k * 16 + j], b[k * 16 + 16 + j]); };
  for (int left = 0; left < 16; left += 8) {
    float* const d = c + row * 16 + left + pair;
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[128]), "+f"(d[129])
        : "r"(of_a(row, pair)), "r"(of_a(row + 8, pair)), "r"(of_a(row, pair + 8)),
          "r"(of_a(row + 8, pair + 8)), "r"(of_b(pair, left + row)),
          "r"(of_b(pair + 8, left + row)));
  }
}

int main() { std::printf("%g\n", sum_cpu(nullptr, 0)); }
