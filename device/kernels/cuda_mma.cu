// One form of a matrix instruction over many dot products. Each group of threads takes eight of
// them, as the diagonal of a product. The layouts are those of the PTX ISA's "Matrix Fragments".
//
// mma_form.inc defines MMA, the instruction with its types, and which of the branches below apply.
#include "mma_form.inc"

typedef unsigned u32;
typedef unsigned long long u64;

// The operands of one instruction for one dot product, packed as in registers.
struct Step {
  u32 a[8];
  u32 b[8];
};

#if defined(MMA_F64)

__device__ u64 multiply(const Step& step, int g, int t, u64 c) {
  u64 d[2] = {c, c};
  asm volatile(MMA " {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+l"(d[0]), "+l"(d[1])
               : "l"(reinterpret_cast<const u64*>(step.a)[t]),
                 "l"(reinterpret_cast<const u64*>(step.b)[t]));
  return g % 2 == 0 ? d[0] : d[1];
}

#else

#if defined(MMA_F16_ACCUMULATOR)
#define D "{%0,%1}"
#else
#define D "{%0,%1,%2,%3}"
#endif
#define D_OPERANDS "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])

#if defined(MMA_WARPGROUP)

// B comes from shared memory, as two 8 x 16-byte core matrices with no swizzling.
__device__ void issue(const Step& step, int g, int t, u32 (&d)[4]) {
  __shared__ __align__(128) u32 b[2][8][4];
  __syncthreads();
  if (threadIdx.x < 32) {
    b[0][g][t] = step.b[t];
    b[1][g][t] = step.b[t + 4];
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  const u64 stride = sizeof b[0] / 16;
  const u64 descriptor = (__cvta_generic_to_shared(b) & 0x3ffff) / 16 | stride << 16 | stride << 32;
  asm volatile("wgmma.fence.sync.aligned;\n" MMA " " D ", {%4,%5,%6,%7}, %8, " MMA_WARPGROUP
               ";\nwgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;"
               : D_OPERANDS
               : "r"(step.a[t]), "r"(0), "r"(step.a[t + 4]), "r"(0), "l"(descriptor)
               : "memory");
}

#elif defined(MMA_HALF_ROWS)

// Compute capability 7.5 has only shapes with rows of 16 bytes.
__device__ void issue(const Step& step, int, int t, u32 (&d)[4]) {
  for (int word = t; word < 8; word += 4) {
#if defined(MMA_INTEGER)
    asm volatile(MMA " {%0,%1}, {%4}, {%5}, {%0,%1};"
                 : D_OPERANDS
                 : "r"(step.a[word]), "r"(step.b[word]));
#else
    asm volatile(MMA " " D ", {%4,%5}, {%6}, " D ";"
                 : D_OPERANDS
                 : "r"(step.a[word]), "r"(0), "r"(step.b[word]));
#endif
  }
}

#else

__device__ void issue(const Step& step, int, int t, u32 (&d)[4]) {
  asm volatile(MMA " " D ", {%4,%5,%6,%7}, {%8,%9}, " D ";"
               : D_OPERANDS
               : "r"(step.a[t]), "r"(0), "r"(step.a[t + 4]), "r"(0), "r"(step.b[t]),
                 "r"(step.b[t + 4]));
}

#endif

__device__ u64 multiply(const Step& step, int g, int t, u64 c) {
#if defined(MMA_F16_ACCUMULATOR)
  u32 d[4] = {u32(c << 16 | c)};
  issue(step, g, t, d);
  return g % 2 == 0 ? d[0] & 0xffff : d[0] >> 16;
#else
  u32 d[4] = {u32(c), u32(c)};
  issue(step, g, t, d);
  return g % 2 == 0 ? d[0] : d[1];
#endif
}

#endif

// A block takes eight cases. Thread 4g + t of a warp holds columns 2t and 2t + 1 of row g, so the
// diagonal is where t is g / 2.
extern "C" __global__ void mma(u64 steps_per_case, const Step* steps, const u64* c, u64* d) {
  const int g = threadIdx.x % 32 / 4;
  const int t = threadIdx.x % 4;
  const u64 index = u64(blockIdx.x) * 8 + g;
  u64 sum = c[index];
  for (u64 step = 0; step < steps_per_case; ++step) {
    sum = multiply(steps[index * steps_per_case + step], g, t, sum);
  }
  if (threadIdx.x < 32 && t == g / 2) {
    d[index] = sum;
  }
}
