#include "device/cuda/cuda_kernels.h"

#include <algorithm>
#include <array>
#include <limits>

#include "device/embedded_file.h"
#include "support/error.h"
#include "support/text.h"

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

/// The name in cuda_fp16.h of the function that the kernel calls, or nothing.
std::string half_function_of(const Kernel& kernel) {
  if (!is_16_bit(*kernel.operand) || kernel.needs == Kernel::Needs::operators || kernel.user) {
    return "";
  }
  const auto& name = kernel.operation;
  if (std::ranges::count(split("exp exp2 exp10 log log2 log10 sin cos tanh rsqrt"), name) != 0) {
    return "h" + name;
  }
  const bool is_cudas_own = kernel.needs == Kernel::Needs::cuda_library;
  return is_cudas_own && (name.starts_with('h') || name.starts_with("__h")) ? name : "";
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
  if (needs_toolkit_header(kernel) && kernel.rounding == Rounding::nearest) {
    return *kernel.operand == f16 ? 75 : 80;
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
  if (needs_toolkit_header(kernel) && kernel.statement.empty()) {
    kernel.statement =
        fmt::format("result = from_toolkit({}(for_toolkit(a){}))", half_function_of(kernel),
                    kernel.arity == 2 ? ", for_toolkit(b)" : "");
  }
  return kernel;
}

}  // namespace

bool needs_toolkit_header(const Kernel& kernel) { return !half_function_of(kernel).empty(); }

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
  auto sources = module_sources({"cuda_module.cu", "cuda_products.cuh", "cuda_rounding.cuh",
                                 "cuda_types.cuh", "operations.h"},
                                kernels, RoundingControl::per_instruction);
  if (std::ranges::any_of(kernels, [](const Kernel& one) { return !one.judges.empty(); })) {
    for (const auto& name :
         split("cuda_judges.cuh cuda_judge_agreement.cuh cuda_judge_enclosures.cuh "
               "cuda_judge_quotients.cuh cuda_judge_search.cuh cuda_judge_segments.cuh enclosure.h "
               "enclosure_filter.h enclosure_functions.h judge_common.h quotient_filter.h "
               "search_filter.h sweep_circular.h sweep_estimate.h sweep_filter.h sweep_request.h "
               "sweep_summary.h sweep_verdict.h")) {
      sources.push_back(embedded_file(name));
    }
  }
  if (std::ranges::any_of(kernels, needs_toolkit_header)) {
    sources.push_back(embedded_file("cuda_halves.cuh"));
    std::ranges::find(sources, "kernel_list.inc", &SourceFile::name)
        ->text.insert(0, "#include \"cuda_halves.cuh\"\n");
  }
  return sources;
}

std::string cuda_symbol(const Kernel& kernel) {
  return symbol_of(as_available(kernel), RoundingControl::per_instruction);
}

}  // namespace ulpscope
