#pragma once

#include "device/cuda/gpu.h"
#include "device/multiplier.h"

/// NVIDIA's BLAS, loaded at run time. Each function throws, saying how to get it, if it is missing.
/// $ULPSCOPE_CUBLAS names the library to use.
namespace ulpscope::cublas {

/// A cublasComputeType_t for binary32 matrices.
struct ComputeType {
  const char* name;
  int value;
};

inline constexpr ComputeType plain{"CUBLAS_COMPUTE_32F", 68};
inline constexpr ComputeType pedantic{"CUBLAS_COMPUTE_32F_PEDANTIC", 69};
inline constexpr ComputeType fast_f16{"CUBLAS_COMPUTE_32F_FAST_16F", 74};
inline constexpr ComputeType fast_bf16{"CUBLAS_COMPUTE_32F_FAST_16BF", 75};
inline constexpr ComputeType fast_tf32{"CUBLAS_COMPUTE_32F_FAST_TF32", 77};

/// Such as "cuBLAS 13.1.0".
std::string version();

/// cublasGemmEx with that compute type.
Multiplier open(const Gpu& gpu, ComputeType type);

}  // namespace ulpscope::cublas
