#include "device/cuda/cublas.h"

#include <array>
#include <memory>

#include "device/library_candidates.h"
#include "reference/bit_array.h"
#include "reference/rounding.h"
#include "support/error.h"
#include "support/shared_library.h"

namespace ulpscope::cublas {
namespace {

/// Declared here, after cublas_api.h of CUDA 13.0, so that building needs no toolkit.
struct Api {
  SharedLibrary library = load_nvidia_library(
      "ULPSCOPE_CUBLAS", {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so"},
      "cuBLAS was not found; install the CUDA Toolkit, or set ULPSCOPE_CUBLAS to "
      "the path of libcublas.so");
  int (*property)(int, int*) = library["cublasGetProperty"];
  int (*create)(void**) = library["cublasCreate_v2"];
  int (*destroy)(void*) = library["cublasDestroy_v2"];
  int (*gemm)(void*, int, int, int, int, int, const void*, std::uint64_t, int, int, std::uint64_t,
              int, int, const void*, std::uint64_t, int, int, int, int) = library["cublasGemmEx"];
};

const Api& api() {
  static const Api loaded;
  return loaded;
}

void check(int status, std::string_view doing) {
  if (status != 0) {
    throw Error("cuBLAS failed {} (status {})", doing, status);
  }
}

/// Rounded to nearest.
BitArray stored_as(const Format& format, const Matrix& matrix) {
  BitArray stored(format, matrix.bits.size());
  for (std::size_t index = 0; index < stored.size(); ++index) {
    stored.set(index, encode(format, decode(f32, matrix.bits[index])));
  }
  return stored;
}

constexpr int real_32f = /*CUDA_R_32F*/ 0;

int data_type_of(const Format& format) {
  if (format == f16) {
    return /*CUDA_R_16F*/ 2;
  }
  return format == bf16 ? /*CUDA_R_16BF*/ 14 : real_32f;
}

Matrix multiply(const Gpu& gpu, void* handle, ComputeType type, const Matrix& a, const Matrix& b) {
  constexpr int not_transposed = /*CUBLAS_OP_N*/ 0;
  const int operand_type = data_type_of(*type.operands);
  constexpr int default_algorithm = /*CUBLAS_GEMM_DEFAULT*/ -1;
  constexpr float alpha = 1;
  constexpr float beta = 0;
  Matrix product(a.rows, b.columns);
  const auto product_bytes = std::as_writable_bytes(std::span(product.bits));
  GpuBuffer left(gpu, std::span(a.bits).size_bytes());
  GpuBuffer right(gpu, std::span(b.bits).size_bytes());
  GpuBuffer out(gpu, product_bytes.size());
  left.upload(stored_as(*type.operands, a).bytes());
  right.upload(stored_as(*type.operands, b).bytes());
  out.fill(0xff, product_bytes.size());  // An element that is not written stays NaN.
  // cuBLAS stores by columns, so it sees the transposes, and is asked for b' a'.
  const auto columns = static_cast<int>(b.columns);
  const auto inner = static_cast<int>(a.columns);
  check(api().gemm(handle, not_transposed, not_transposed, columns, static_cast<int>(a.rows), inner,
                   &alpha, right.address(), operand_type, columns, left.address(), operand_type,
                   inner, &beta, out.address(), real_32f, columns, type.value, default_algorithm),
        fmt::format("to multiply with {}", type.name));
  out.download(product_bytes);
  return product;
}

}  // namespace

std::string version() {
  std::array<int, 3> parts{};
  for (std::size_t part = 0; part < parts.size(); ++part) {
    check(api().property(static_cast<int>(part), &parts[part]), "to give its version");
  }
  return fmt::format("cuBLAS {}.{}.{}", parts[0], parts[1], parts[2]);
}

Multiplier open(const Gpu& gpu, ComputeType type) {
  gpu.select();
  void* created = nullptr;
  check(api().create(&created), "to start");
  const std::shared_ptr<void> handle(created, api().destroy);
  return [&gpu, handle, type](const Matrix& a, const Matrix& b) {
    return multiply(gpu, handle.get(), type, a, b);
  };
}

}  // namespace ulpscope::cublas
