#include "src/judge/documentation.h"

#include <algorithm>

#include "device/same_math.h"
#include "src/judge/opencl_bounds.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using enum Cause;

constexpr Causes flushing{flushed_input, flushed_result};
constexpr Causes invalid_conversions{nan_to_zero, nan_to_other, clamped, not_clamped};
constexpr Causes reciprocals{reciprocal, flushed_reciprocal, approximation};
constexpr Causes environment{missing_rounding_mode, wrong_flags};
constexpr Causes unsafe_math =
    reciprocals | Causes{reassociation, signed_zero, fast_function, wrong_flags};
constexpr Causes finite_only{finite_math, sign_operation_alters_nan, wrong_flags};
constexpr Causes fast_math =
    unsafe_math | finite_only | flushing | environment | Causes{contraction};

struct Statement {
  Causes causes;
  const char* source;
};

constexpr std::array of_reference{Statement{invalid_conversions, "IEEE 754 prescribes no result"}};

constexpr std::array of_host{
    Statement{{contraction}, "C17 6.5p8: expressions may be contracted"},
    Statement{environment, "C17 7.6.1: no access to the environment was declared"},
    Statement{{payload_lost, signalling_nan},
              "C17 F.2.1: payloads and signalling NaNs are left open"},
    Statement{{either_zero}, "C17 F.10.9.2: either zero may be returned"},
    Statement{invalid_conversions, "C17 6.3.1.4: undefined behaviour"},
    Statement{{math_library}, "C17 5.2.4.2.2: accuracy is implementation-defined"},
};

constexpr std::array of_cuda{
    Statement{{contraction}, "NVRTC: --fmad=true is the default"},
    Statement{{no_flags, signalling_nan, payload_lost, sign_operation_alters_nan},
              "CUDA C++ Programming Guide, Floating-Point Standard"},
    Statement{invalid_conversions | Causes{saturation}, "PTX ISA, cvt"},
    Statement{{missing_rounding_mode}, "PTX ISA: 16-bit arithmetic rounds to nearest only"},
    Statement{{math_library}, "CUDA C++ Programming Guide, Mathematical Functions"},
};

constexpr const char* of_first_gpus = "CUDA C Programming Guide, Compute Capability 1.x";

constexpr std::array of_opencl{
    Statement{{contraction}, "OpenCL C: FP_CONTRACT is on by default"},
    Statement{{no_flags}, "OpenCL C: floating-point exceptions are disabled"},
    Statement{{signalling_nan, payload_lost, sign_operation_alters_nan},
              "OpenCL C: the bits of a NaN are left open"},
    Statement{{either_zero}, "C99 F.9.9.2: either zero may be returned"},
    Statement{invalid_conversions, "OpenCL C: conversions out of range are implementation-defined"},
    Statement{{math_library, approximation, reciprocal}, "OpenCL C, Relative Error as ULPs"},
};

struct FlagEffect {
  std::string_view flags;  // Separated by spaces.
  Causes grants;
  Causes revokes{};
};

// From the manuals of GCC, clang, NVRTC and OpenCL. A link with unsafe math also turns flushing on.
constexpr std::array flag_effects{
    FlagEffect{"-ffast-math -Ofast -ffp-model=fast -ffp-model=aggressive", fast_math},
    FlagEffect{"-fno-fast-math", {}, fast_math - environment - Causes{contraction}},
    FlagEffect{"-ffp-model=strict", {}, fast_math},
    FlagEffect{"-funsafe-math-optimizations", unsafe_math | flushing},
    FlagEffect{"-fno-unsafe-math-optimizations", {}, unsafe_math - environment},
    FlagEffect{"-ffinite-math-only -fno-honor-nans -fno-honor-infinities", finite_only},
    FlagEffect{"-fno-finite-math-only", {}, finite_only - environment},
    FlagEffect{"-fassociative-math", {reassociation}},
    FlagEffect{"-fno-associative-math", {}, {reassociation}},
    FlagEffect{"-freciprocal-math", reciprocals},
    FlagEffect{"-fapprox-func", {approximation, fast_function}},
    FlagEffect{"-fno-signed-zeros", {signed_zero}},
    FlagEffect{"-fsigned-zeros", {}, {signed_zero}},
    FlagEffect{"-ffp-contract=fast -ffp-contract=on --fmad=true", {contraction}},
    FlagEffect{"-ffp-contract=off --fmad=false", {}, {contraction}},
    FlagEffect{"-frounding-math", {}, {missing_rounding_mode}},
    FlagEffect{"-fsignaling-nans -ffp-exception-behavior=strict", {}, {wrong_flags}},
    FlagEffect{"-fno-rounding-math", {missing_rounding_mode}},
    FlagEffect{"-fno-trapping-math", {wrong_flags}},
    FlagEffect{"-mfpmath=387 -mfpmath=both -ffp-eval-method=extended -ffp-eval-method=double",
               {excess_precision, wrong_flags}},
    FlagEffect{"-mfpmath=sse -ffp-eval-method=source", {}, {excess_precision}},
    FlagEffect{"-DULPSCOPE_FLUSH_SUBNORMALS -mdaz-ftz", flushing | Causes{wrong_flags}},
    FlagEffect{"--ftz=true", flushing},
    FlagEffect{"-DULPSCOPE_KEEP_SUBNORMALS --ftz=false", {}, flushing},
    FlagEffect{"--use_fast_math", reciprocals | flushing | Causes{fast_function}},
    FlagEffect{"-cl-fast-relaxed-math -cl-unsafe-math-optimizations",
               unsafe_math | flushing | Causes{finite_math}},
    FlagEffect{"-cl-finite-math-only", finite_only},
    FlagEffect{"-cl-no-signed-zeros", {signed_zero}},
    FlagEffect{"-cl-denorms-are-zero", flushing},
    FlagEffect{"-DULPSCOPE_CONTRACT=0", {}, {contraction}},
    FlagEffect{"-cl-mad-enable", {contraction}},
    FlagEffect{"-cl-fp32-correctly-rounded-divide-sqrt", {}, reciprocals},
    FlagEffect{"--prec-div=false", reciprocals},
    FlagEffect{"--prec-sqrt=false", {approximation}},
    FlagEffect{"-DULPSCOPE_NARROW_TF32 -DULPSCOPE_NARROW_F16 -DULPSCOPE_NARROW_BF16",
               {narrowed_operands}},
};

std::span<const Statement> statements_of(Toolchain toolchain) {
  switch (toolchain) {
    case Toolchain::none:
      return of_reference;
    case Toolchain::nvrtc:
      return of_cuda;
    case Toolchain::opencl:
      return of_opencl;
    default:
      return of_host;
  }
}

bool is_16_bit(const Format& format) { return format == f16 || format == bf16; }

}  // namespace

Documentation::Documentation(const TargetDescription& target)
    : toolchain_(target.toolchain),
      flags_(target.flags),
      without_subnormals_(target.without_subnormals),
      has_no_root_table_(target.capability.size() == 3 && target.capability < "6.0"),
      has_old_cuda_library_(target.compiler.starts_with("NVRTC 11.") ||
                            target.compiler.starts_with("NVRTC 12.0")) {
  const auto state = [&](Causes causes, const std::string& source) {
    causes.for_each([&](Cause cause) { sources_[static_cast<std::size_t>(cause)] = source; });
  };
  for (const auto& [causes, source] : statements_of(toolchain_)) {
    state(causes, source);
  }
  for (const auto& flag : target.flags) {
    for (const auto& [flags, grants, revokes] : flag_effects) {
      if (std::ranges::count(split(flags), flag) != 0) {
        state(grants,
              flag.starts_with("-DULPSCOPE_") ? "the mode asks for it" : flag + " asks for it");
        state(revokes, "");
      }
    }
  }
  if (target.capability.starts_with("1.")) {
    state(flushing | reciprocals | (allows(contraction) ? Causes{truncated_product} : Causes{}),
          of_first_gpus);
    state({demoted}, target.capability == "1.3" ? "" : of_first_gpus);
  }
  if (toolchain_ == Toolchain::nvrtc && allows(narrowed_operands)) {
    state({truncated_accumulation}, "PTX ISA, mma: the rounding of the sum is unspecified");
  }
}

bool Documentation::has_flag(std::string_view flag) const {
  return std::ranges::count(flags_, flag) != 0;
}

std::string Documentation::source_for(Cause cause, const Subject& subject) const {
  const Format& format = *subject.format;
  const Family family = subject.operation->family;
  // No flag reaches into these functions, so whatever exceeds their bound is a finding.
  if (same_math::replaces(flags_, subject.operation->name, format) && family != Family::intrinsic &&
      cause != math_library &&
      !Causes{no_flags, payload_lost, signalling_nan, wrong_flags, missing_rounding_mode}.contains(
          cause)) {
    return "";
  }
  if (toolchain_ == Toolchain::nvrtc) {
    const bool only_binary64 = format == f64 && subject.result_format() != f32;
    if (((flushing | reciprocals | Causes{truncated_product}).contains(cause) && only_binary64) ||
        (cause == demoted && format != f64 && subject.result_format() != f64) ||
        (cause == truncated_product && !is_compound(family)) ||
        (cause == missing_rounding_mode && !is_16_bit(format))) {
      return "";
    }
    if (family == Family::intrinsic && cause == fast_function) {
      return "the intrinsic was called by name";
    }
  } else if (toolchain_ == Toolchain::opencl) {
    if (flushing.contains(cause) &&
        std::ranges::count(without_subnormals_,
                           cause == flushed_input ? &format : &subject.result_format()) != 0) {
      return "the device does not claim CL_FP_DENORM";
    }
    // Division and square root are correctly rounded in binary64, and no option demands it in
    // binary16.
    if (Causes{approximation, reciprocal}.contains(cause) && format != f32 &&
        !allows(fast_function)) {
      return format == f16 ? of_opencl.back().source : "";
    }
  } else if (toolchain_ != Toolchain::none && cause == excess_precision && is_16_bit(format)) {
    return "GCC and clang evaluate 16-bit expressions in float";
  }
  return sources_[static_cast<std::size_t>(cause)];
}

Causes Documentation::allowed_for(const Subject& subject) const {
  Causes allowed;
  for (const auto& facts : all_causes()) {
    if (!source_for(facts.cause, subject).empty()) {
      allowed.insert(facts.cause);
    }
  }
  return allowed;
}

Accuracy Documentation::accuracy_of(std::string_view operation, const Format& format) const {
  if (same_math::replaces(flags_, operation, format)) {
    return same_math_accuracy(format);
  }
  if (has_no_root_table_ && operation == "sqrt" && format == f32) {
    // 1 ULP of the reciprocal, and 2^-22.9 of the reciprocal root, which is up to 2.15.
    return {{{Measure::ulp_error, 3.15}}, "derived from the PTX ISA's bounds for rcp and rsqrt"};
  }
  if (has_old_cuda_library_ && format == f32 &&
      std::ranges::count(split("acos asin cospi pow sinpi tgamma"), operation) != 0) {
    return {{}, "CUDA before 12.1 has other code, with a wider bound that is not held here"};
  }
  return toolchain_ == Toolchain::opencl ? opencl_accuracy(operation, format, allows(fast_function))
                                         : documented_accuracy(toolchain_, operation, format);
}

bool Documentation::promises_rounding_modes() const {
  switch (toolchain_) {
    case Toolchain::nvrtc:
      return !allows(flushed_result) && !allows(approximation);
    case Toolchain::opencl:
      return !allows(flushed_result);
    default:
      return !allows(missing_rounding_mode);
  }
}

}  // namespace ulpscope
