#pragma once

#include "device/cuda/gpu.h"
#include "device/multiplier.h"
#include "reference/format.h"

/// NVIDIA's BLAS, loaded at run time. Each function throws, saying how to get it, if it is missing.
/// $ULPSCOPE_CUBLAS names the library to use.
namespace ulpscope::cublas {

/// A cublasComputeType_t, and the format in which the operands are handed over.
struct ComputeType {
  const char* name;
  int value;
  const Format* operands = &f32;
};

inline constexpr ComputeType plain{"CUBLAS_COMPUTE_32F", 68};
inline constexpr ComputeType pedantic{"CUBLAS_COMPUTE_32F_PEDANTIC", 69};
// The FAST_16F and FAST_16BF types only permit narrowing, and on an H100 cuBLAS 13.1 then picks
// TF32.
inline constexpr ComputeType from_f16{"CUBLAS_COMPUTE_32F of CUDA_R_16F", 68, &f16};
inline constexpr ComputeType from_bf16{"CUBLAS_COMPUTE_32F of CUDA_R_16BF", 68, &bf16};
inline constexpr ComputeType fast_tf32{"CUBLAS_COMPUTE_32F_FAST_TF32", 77};

/// Such as "cuBLAS 13.1.0".
std::string version();

/// cublasGemmEx with that compute type.
Multiplier open(const Gpu& gpu, ComputeType type);

}  // namespace ulpscope::cublas
