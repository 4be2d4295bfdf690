#include "device/cuda/cuda_kernels.h"

#include <algorithm>
#include <array>
#include <limits>

#include "support/error.h"

namespace ulpscope {
namespace {

// The capabilities in this file are those of the PTX ISA's "Target ISA Notes".
constexpr int never = std::numeric_limits<int>::max();

bool is_wide(const Format& format) { return format == f32 || format == f64; }
bool is_16_bit(const Format& format) { return format == f16 || format == bf16; }
bool is_fp8(const Format& format) { return format == e4m3 || format == e5m2; }
bool is_word(const Format& format) { return format.is_integer() && format.width >= 32; }

int first_with_conversion(const Kernel& kernel) {
  const Format& from = *kernel.operand;
  const Format& to = *kernel.result;
  const bool to_nearest = kernel.rounding == Rounding::nearest;
  const auto either = [&](auto holds) { return holds(from) || holds(to); };
  const auto both = [&](auto holds) { return holds(from) && holds(to); };
  if (kernel.needs == Kernel::Needs::c_library) {
    return is_wide(from) ? 0 : never;
  }
  if (to == tf32) {
    if (from != f32) {
      return never;
    }
    if (kernel.needs == Kernel::Needs::cuda_library) {
      return 80;
    }
    return to_nearest || kernel.rounding == Rounding::zero ? 90 : never;
  }
  if (either(is_fp8)) {
    return to_nearest && either([](const Format& f) { return f == f32 || f == f16; }) ? 89 : never;
  }
  if (both([](const Format& f) { return is_wide(f) || is_word(f) || f == i8 || f == u8; })) {
    return 0;
  }
  if (!both([](const Format& f) { return is_wide(f) || is_word(f) || is_16_bit(f); })) {
    return never;
  }
  if (from != bf16 && to != bf16) {
    return 0;
  }
  return to == f32 || (from == f32 && (to_nearest || kernel.rounding == Rounding::zero)) ? 80 : 90;
}

int first_with(const Kernel& kernel) {
  if (kernel.user && kernel.user->signature) {
    return 0;
  }
  if (kernel.rounding == Rounding::away) {
    return never;
  }
  if (kernel.is_conversion()) {
    return first_with_conversion(kernel);
  }
  const bool is_operator = kernel.needs == Kernel::Needs::operators;
  if (is_wide(*kernel.operand)) {
    return kernel.rounding == Rounding::nearest || (is_operator && !kernel.is_matrix_product())
               ? 0
               : never;
  }
  if (!is_16_bit(*kernel.operand) || !is_operator) {
    return never;
  }
  if (*kernel.operand == f16) {
    return 53;
  }
  return *kernel.result == boolean ? 90 : 80;
}

/// The 16-bit arithmetic instructions only round to nearest. They run whatever mode was asked for,
/// and the judge shows that the mode is missing.
Kernel as_available(Kernel kernel) {
  if (is_16_bit(*kernel.operand) && !kernel.is_conversion()) {
    kernel.rounding = Rounding::nearest;
  }
  return kernel;
}

}  // namespace

bool cuda_supports(int capability, const Kernel& kernel) {
  return capability >= first_with(kernel);
}

void require_cuda_modes(int capability, const TargetSpec& spec) {
  constexpr std::array<std::pair<std::string_view, int>, 3> firsts{
      {{"fp16", 75}, {"tf32", 80}, {"bf16", 80}}};
  for (const auto& [mode, first] : firsts) {
    if (spec.has_mode(mode) && capability < first) {
      throw Error("the {} mode needs compute capability {}.{} or later", mode, first / 10,
                  first % 10);
    }
  }
}

std::vector<SourceFile> cuda_sources(std::vector<Kernel> kernels) {
  std::ranges::transform(kernels, kernels.begin(), as_available);
  return module_sources(
      {"cuda_module.cu", "cuda_judges.cuh", "judge_common.h", "search_filter.h", "sweep_circular.h",
       "sweep_estimate.h", "sweep_filter.h", "sweep_summary.h", "cuda_products.cuh",
       "cuda_rounding.cuh", "cuda_types.cuh", "operations.h"},
      kernels, RoundingControl::per_instruction);
}

std::string cuda_symbol(const Kernel& kernel) {
  return symbol_of(as_available(kernel), RoundingControl::per_instruction);
}

}  // namespace ulpscope
