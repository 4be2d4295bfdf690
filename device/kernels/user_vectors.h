// What a CPU gets for <cuda_runtime.h>: CUDA's small vectors, which device code builds as it goes.
#pragma once

#define ULPSCOPE_VECTORS(T, NAME)                                    \
  struct NAME##2 { T x, y; };                                        \
  struct NAME##3 { T x, y, z; };                                     \
  struct NAME##4 { T x, y, z, w; };                                  \
  inline NAME##2 make_##NAME##2(T x, T y) { return {x, y}; }         \
  inline NAME##3 make_##NAME##3(T x, T y, T z) { return {x, y, z}; } \
  inline NAME##4 make_##NAME##4(T x, T y, T z, T w) { return {x, y, z, w}; }

#ifdef __cplusplus
ULPSCOPE_VECTORS(float, float)
ULPSCOPE_VECTORS(double, double)
ULPSCOPE_VECTORS(int, int)
ULPSCOPE_VECTORS(unsigned, uint)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned wide = 1, unsigned high = 1, unsigned deep = 1)
      : x(wide), y(high), z(deep) {}
};
#endif
