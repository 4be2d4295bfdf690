// Dot and matrix products: on the ordinary units, or in the narrowing modes on tensor cores.
#pragma once

#include "cuda_rounding.cuh"
// clang-format off: the platform's types come first.
#include "operations.h"
// clang-format on

#if defined(ULPSCOPE_NARROW_TF32) || defined(ULPSCOPE_NARROW_F16) || defined(ULPSCOPE_NARROW_BF16)

#define ULPSCOPE_MMA(shape, type, d, a0, a1, a2, a3, b0, b1)                \
  asm volatile("mma.sync.aligned." shape ".row.col.f32." type "." type      \
               ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])             \
               : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1))

#if defined(ULPSCOPE_NARROW_TF32)

// One register of a fragment.
template <class Matrix>
ULPSCOPE_FUNCTION u32 fragment(Matrix matrix, int line, int k) {
  return __float_to_tf32(matrix(line, k)).bits;
}

#else

#if defined(ULPSCOPE_NARROW_F16)
using Narrow = f16;
#define ULPSCOPE_NARROW_TYPE "f16"
#else
using Narrow = bf16;
#define ULPSCOPE_NARROW_TYPE "bf16"
#endif

template <class Matrix>
ULPSCOPE_FUNCTION u32 fragment(Matrix matrix, int line, int k) {
  return u32{Narrow(matrix(line, k)).bits} | u32{Narrow(matrix(line, k + 1)).bits} << 16;
}

#endif

// One warp multiplies a 16 x 16 matrix a(row, k) by a 16 x 8 matrix b(column, k). Each thread
// receives rows g and g + 8 of columns 2t and 2t + 1, where g is lane / 4 and t is lane % 4
// (PTX ISA, "Matrix Fragments for mma.m16n8k8" and "for mma.m16n8k16").
template <class A, class B>
ULPSCOPE_FUNCTION void warp_product(f32 (&d)[4], A a, B b) {
  const int g = threadIdx.x % 32 / 4;
  const int t = threadIdx.x % 4;
#if defined(ULPSCOPE_NARROW_TF32)
  for (int k = t; k < dot_length; k += 8) {
    ULPSCOPE_MMA("m16n8k8", "tf32", d, fragment(a, g, k), fragment(a, g + 8, k),
                 fragment(a, g, k + 4), fragment(a, g + 8, k + 4), fragment(b, g, k),
                 fragment(b, g, k + 4));
  }
#elif ULPSCOPE_CAPABILITY >= 80
  ULPSCOPE_MMA("m16n8k16", ULPSCOPE_NARROW_TYPE, d, fragment(a, g, 2 * t),
               fragment(a, g + 8, 2 * t), fragment(a, g, 2 * t + 8), fragment(a, g + 8, 2 * t + 8),
               fragment(b, g, 2 * t), fragment(b, g, 2 * t + 8));
#else
  for (int k = 2 * t; k < dot_length; k += 8) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(fragment(a, g, k)), "r"(fragment(a, g + 8, k)), "r"(fragment(b, g, k)));
  }
#endif
}

// Each warp takes its 32 cases eight at a time, as the diagonal of a product.
ULPSCOPE_FUNCTION void dot_kernel(Index thread, Index count, const f32* in, f32* out) {
  const int g = thread % 32 / 4;
  for (int step = 0; step < 32; step += tile_columns) {
    const Index first = thread / 32 * 32 + step;
    const auto a = [&](int line, int k) {
      return line < tile_columns && first + line < count ? in[k * count + first + line] : 0.0F;
    };
    f32 d[4] = {};
    warp_product(d, a, [&](int line, int k) { return a(line, dot_length + k); });
    if (g / 2 == thread % 4 && first + g < count) {
      out[first + g] = g % 2 == 0 ? d[0] : d[1];
    }
  }
}

ULPSCOPE_FUNCTION void matmul_kernel(Index thread, Index count, const f32* in, f32* out) {
  const Index first = thread / 32 * tile_size;
  if (first >= count) {
    return;
  }
  f32 d[4] = {};
  warp_product(
      d, [&](int row, int k) { return in[k * count + first + row * tile_columns]; },
      [&](int column, int k) { return in[(dot_length + k) * count + first + column]; });
  for (int part = 0; part < 4; ++part) {
    out[first + (thread % 32 / 4 + part / 2 * 8) * tile_columns + thread % 4 * 2 + part % 2] =
        d[part];
  }
}

#else

ULPSCOPE_FUNCTION void dot_kernel(Index thread, Index count, const f32* in, f32* out) {
  if (thread < count) {
    out[thread] = dot_product(in + thread, count);
  }
}

ULPSCOPE_FUNCTION void matmul_kernel(Index thread, Index count, const f32* in, f32* out) {
  const Index first = thread * tile_columns;
  if (first < count) {
    product_row(in + first, count, out + first);
  }
}

#endif
