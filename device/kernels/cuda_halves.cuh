// Passes our 16-bit values to the toolkit's own functions, such as hexp, and takes back the result.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cuda_types.cuh"

ULPSCOPE_FUNCTION __half for_toolkit(f16 value) { return __ushort_as_half(value.bits); }
ULPSCOPE_FUNCTION __nv_bfloat16 for_toolkit(bf16 value) { return __ushort_as_bfloat16(value.bits); }

ULPSCOPE_FUNCTION f16 from_toolkit(__half value) {
  f16 ours;
  ours.bits = __half_as_ushort(value);
  return ours;
}

ULPSCOPE_FUNCTION bf16 from_toolkit(__nv_bfloat16 value) {
  bf16 ours;
  ours.bits = __bfloat16_as_ushort(value);
  return ours;
}
