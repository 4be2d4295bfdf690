#include "device/cuda/cublas_lt.h"

#include <algorithm>

#include "device/library_candidates.h"
#include "reference/rounding.h"
#include "support/error.h"
#include "support/files.h"
#include "support/shared_library.h"

namespace ulpscope::cublas {
namespace {

using Destroy = int (*)(void*);
using SetAttribute = int (*)(void*, int, const void*, std::size_t);

struct Proposal {
  std::array<std::uint64_t, 8> algorithm;
  std::array<std::uint64_t, 4> particulars;
};

/// Declared here, after cublasLt.h of CUDA 13.0, so that building needs no toolkit.
struct LtApi {
  SharedLibrary library = load_nvidia_library(
      "ULPSCOPE_CUBLASLT",
      {"libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so.11", "libcublasLt.so"},
      "cuBLASLt was not found; install the CUDA Toolkit, or set ULPSCOPE_CUBLASLT to the path of "
      "libcublasLt.so");
  int (*create)(void**) = library["cublasLtCreate"];
  int (*create_operation)(void**, int, int) = library["cublasLtMatmulDescCreate"];
  int (*create_layout)(void**, int, std::uint64_t, std::uint64_t,
                       std::uint64_t) = library["cublasLtMatrixLayoutCreate"];
  int (*create_preference)(void**) = library["cublasLtMatmulPreferenceCreate"];
  Destroy destroy = library["cublasLtDestroy"];
  Destroy destroy_operation = library["cublasLtMatmulDescDestroy"];
  Destroy destroy_layout = library["cublasLtMatrixLayoutDestroy"];
  Destroy destroy_preference = library["cublasLtMatmulPreferenceDestroy"];
  SetAttribute set_operation = library["cublasLtMatmulDescSetAttribute"];
  SetAttribute set_preference = library["cublasLtMatmulPreferenceSetAttribute"];
  int (*propose)(void*, void*, void*, void*, void*, void*, void*, int, Proposal*,
                 int*) = library["cublasLtMatmulAlgoGetHeuristic"];
  int (*multiply)(void*, void*, const void*, std::uint64_t, void*, std::uint64_t, void*,
                  const void*, std::uint64_t, void*, std::uint64_t, void*, const void*,
                  std::uint64_t, std::size_t, void*) = library["cublasLtMatmul"];
};

const LtApi& lt_api() {
  static const LtApi loaded;
  return loaded;
}

void check_lt(int status) {
  if (status != 0) {
    throw Error("cuBLASLt refused the product (status {})", status);
  }
}

template <class Create, class... Arguments>
std::shared_ptr<void> create(Destroy destroy, Create function, Arguments... arguments) {
  void* created = nullptr;
  check_lt(function(&created, arguments...));
  return {created, destroy};
}

struct Types {
  const Format* format;
  int data;     // A cudaDataType.
  int compute;  // A cublasComputeType_t.
};

const Types& types_of(const Format& format) {
  static constexpr std::array<Types, 8> all{{
      {&f64, /*CUDA_R_64F*/ 1, /*CUBLAS_COMPUTE_64F*/ 70},
      {&f32, /*CUDA_R_32F*/ 0, /*CUBLAS_COMPUTE_32F*/ 68},
      {&tf32, /*CUDA_R_32F*/ 0, /*CUBLAS_COMPUTE_32F_FAST_TF32*/ 77},
      {&f16, /*CUDA_R_16F*/ 2, /*CUBLAS_COMPUTE_32F*/ 68},
      {&bf16, /*CUDA_R_16BF*/ 14, /*CUBLAS_COMPUTE_32F*/ 68},
      {&e4m3, /*CUDA_R_8F_E4M3*/ 28, /*CUBLAS_COMPUTE_32F*/ 68},
      {&i8, /*CUDA_R_8I*/ 3, /*CUBLAS_COMPUTE_32I*/ 72},
      {&i32, /*CUDA_R_32I*/ 10, /*CUBLAS_COMPUTE_32I*/ 72},
  }};
  return *std::ranges::find(all, &format, &Types::format);
}

const Format& result_format_for(const Format& operands) {
  if (operands == i8) {
    return i32;
  }
  return operands == f64 ? f64 : f32;
}

constexpr std::size_t workspace_bytes = 32 * mebibyte;

}  // namespace

TimedProduct::TimedProduct(const Gpu& gpu, const Format& format, std::size_t size,
                           std::span<const std::byte> a, std::span<const std::byte> b)
    : gpu_(gpu),
      result_(&result_format_for(format)),
      result_bytes_(size * size * result_->storage_bytes()),
      a_(gpu, a.size()),
      b_(gpu, b.size()),
      product_(gpu, result_bytes_),
      workspace_(gpu, workspace_bytes),
      library_(create(lt_api().destroy, lt_api().create)),
      operation_(create(lt_api().destroy_operation, lt_api().create_operation,
                        types_of(format).compute, types_of(*result_).data)),
      operand_layout_(create(lt_api().destroy_layout, lt_api().create_layout, types_of(format).data,
                             size, size, size)),
      result_layout_(create(lt_api().destroy_layout, lt_api().create_layout,
                            types_of(*result_).data, size, size, size)) {
  a_.upload(a);
  b_.upload(b);
  // The 8-bit formats reach the tensor cores only with the first operand transposed.
  constexpr int transposed = /*CUBLAS_OP_T*/ 1;
  check_lt(lt_api().set_operation(operation_.get(), /*CUBLASLT_MATMUL_DESC_TRANSA*/ 3, &transposed,
                                  sizeof transposed));
  const auto preference = create(lt_api().destroy_preference, lt_api().create_preference);
  check_lt(lt_api().set_preference(preference.get(), /*CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES*/ 1,
                                   &workspace_bytes, sizeof workspace_bytes));
  std::array<Proposal, 4> proposals{};
  int count = 0;
  check_lt(lt_api().propose(library_.get(), operation_.get(), operand_layout_.get(),
                            operand_layout_.get(), result_layout_.get(), result_layout_.get(),
                            preference.get(), proposals.size(), proposals.data(), &count));
  if (count == 0) {
    throw Error("cuBLASLt has no {} product for this GPU", format.name);
  }
  std::vector<std::pair<double, decltype(algorithm_)>> trials;
  for (const Proposal& proposal : std::span(proposals).first(static_cast<std::size_t>(count))) {
    algorithm_ = proposal.algorithm;
    run(1);  // That loads its code.
    trials.emplace_back(run(1), algorithm_);
  }
  algorithm_ = std::ranges::min(trials).second;
}

double TimedProduct::run(std::size_t times) {
  const Bits one = encode(*result_, from_double(1));
  const Bits zero = 0;
  return gpu_.time(
      [&] {
        for (std::size_t done = 0; done < times; ++done) {
          check_lt(lt_api().multiply(library_.get(), operation_.get(), &one, a_.address(),
                                     operand_layout_.get(), b_.address(), operand_layout_.get(),
                                     &zero, product_.address(), result_layout_.get(),
                                     product_.address(), result_layout_.get(), algorithm_.data(),
                                     workspace_.address(), workspace_bytes, nullptr));
        }
      },
      answer_limit());
}

void TimedProduct::spoil_result() { product_.fill(0xff, result_bytes_); }

}  // namespace ulpscope::cublas
