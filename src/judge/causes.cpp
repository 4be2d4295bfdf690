#include "src/judge/causes.h"

#include <algorithm>
#include <array>

#include "device/model/capabilities.h"
#include "src/judge/replays.h"

namespace ulpscope {
namespace {

using enum Standing;
using enum SwitchScope;

constexpr bool wide_switch = true;
constexpr bool narrow_switch = false;
constexpr bool combining = true;

// Every command names, replays and switches off a cause from its row here. Clang has GCC's switch
// unless the row gives it another. The ULPSCOPE_ macros and the -no-cl- options are our own.
constexpr std::array<CauseFacts, cause_count> cause_table{{
    {Cause::flushed_input,
     Kind::flushed_input,
     "flushed-input",
     forbidden,
     "3.3",
     "subnormal operands are read as zero",
     {.trait = Trait::flushing, .replay = {11, replays::flushed_input, combining}}},
    {Cause::flushed_result,
     Kind::flushed_result,
     "flushed-result",
     forbidden,
     "7.5",
     "subnormal results become zero",
     {.trait = Trait::flushing,
      .replay = {10, replays::flushed_result, combining},
      .gcc = {7, "-DULPSCOPE_KEEP_SUBNORMALS", "-ffast-math when linking"},
      .nvrtc = {7, "--ftz=false", "--ftz=true"},
      .opencl = {5, "-no-cl-denorms-are-zero", "-cl-denorms-are-zero"}}},
    {Cause::truncated_product,
     Kind::contraction,
     "truncated-product",
     forbidden,
     "5.4.1",
     "a product is cut off, not rounded, before it is added",
     {.replay = {2, replays::truncated_product}, .nvrtc = {2, "--fmad=false", "", operators_only}}},
    {Cause::contraction,
     Kind::contraction,
     "contraction",
     permitted,
     "10.4",
     "a product and a sum are fused and rounded once",
     {.trait = Trait::contraction,
      .replay = {1, replays::contraction},
      .gcc = {4, "-ffp-contract=off", "-ffp-contract=fast", operators_only, narrow_switch,
              Trait::contraction},
      .nvrtc = {4, "--fmad=false", "--fmad=true", operators_only, narrow_switch,
                Trait::contraction},
      .opencl = {2, "-DULPSCOPE_CONTRACT=0 -no-cl-mad-enable", "FP_CONTRACT ON", compound_only,
                 narrow_switch, Trait::contraction}}},
    {Cause::excess_precision,
     Kind::excess_precision,
     "excess-precision",
     permitted,
     "10.3",
     "results pass through a wider format",
     {.trait = Trait::excess_precision,
      .replay = {7, replays::excess_precision},
      .gcc = {11, "-mfpmath=sse", "-mfpmath=387", all_code, narrow_switch, Trait::excess_precision},
      .clang = {11, "-ffp-eval-method=source", "-ffp-eval-method=extended", all_code, narrow_switch,
                Trait::excess_precision}}},
    {Cause::reassociation,
     Kind::reassociation,
     "reassociation",
     permitted,
     "10.4",
     "terms are regrouped as if they were real numbers",
     {.replay = {5, replays::reassociation},
      .gcc = {5, "-fno-associative-math", "-fassociative-math", operators_only},
      // OpenCL's unsafe math goes off as a whole, and leaves on the options that it includes.
      .opencl = {4, "-no-cl-unsafe-math-optimizations", "-cl-unsafe-math-optimizations",
                 compound_only, wide_switch}}},
    {Cause::flushed_reciprocal,
     Kind::reciprocal,
     "flushed-reciprocal",
     forbidden,
     "5.4.1",
     "a huge divisor's reciprocal is flushed to zero",
     {.replay = {3, replays::flushed_reciprocal}}},
    {Cause::reciprocal,
     Kind::reciprocal,
     "reciprocal",
     forbidden,
     "5.4.1",
     "division multiplies by a rounded reciprocal",
     {.replay = {4, replays::reciprocal},
      .gcc = {6, "-fno-reciprocal-math", "-freciprocal-math", operators_only}}},
    {Cause::approximation,
     Kind::approximation,
     "approximation",
     forbidden,
     "5.4.1",
     "an approximation stands in for the operation",
     {// With either flag alone, GCC goes on estimating some vector divisions.
      .gcc = {3, "-mno-recip -mrecip=none", "-mrecip", all_code, narrow_switch,
              Trait::approximate_division},
      .clang = {3, "-mrecip=none", "-mrecip", all_code, narrow_switch, Trait::approximate_division},
      .nvrtc = {3, "--prec-div=true --prec-sqrt=true", "--prec-div=false --prec-sqrt=false"},
      .opencl = {1, "-cl-fp32-correctly-rounded-divide-sqrt",
                 "OpenCL's default division and square root", all_code, narrow_switch,
                 Trait::approximate_division}}},
    {Cause::fast_function,
     Kind::approximation,
     "fast-function",
     permitted,
     "9.2",
     "a fast, less accurate version of the function runs",
     {.gcc = {10, "-fno-unsafe-math-optimizations", "-funsafe-math-optimizations", all_code,
              wide_switch},
      // No option turns off CUDA's intrinsics alone, so fast math's other options are spelt out.
      .nvrtc = {.turn = 10,
                .off = "--ftz=true --prec-div=false --prec-sqrt=false",
                .on = "--use_fast_math",
                .scope = user_code_only,
                .given = "--use_fast_math",
                .removed = "--use_fast_math -use_fast_math"},
      .opencl = {4, "-no-cl-unsafe-math-optimizations", "", single_only, wide_switch}}},
    {Cause::math_library, Kind::math_library, "math-library", permitted, "9.2",
     "the library function is not correctly rounded"},
    {Cause::unfused_fma,
     Kind::math_library,
     "unfused-fma",
     forbidden,
     "5.4.1",
     "fma rounds its product before it adds",
     {.replay = {2, replays::unfused_fma}}},
    {Cause::exact_function_wrong, Kind::math_library, "exact-function-wrong", forbidden, "5.3.1",
     "the library misses a result that IEEE 754 prescribes"},
    {Cause::constant_folding,
     Kind::constant_folding,
     "constant-folding",
     permitted,
     "9.2",
     "the compiler's own value for a call with constant operands is not the library's",
     {.gcc = {14, "-fno-builtin", "-fbuiltin", confirmation_only}}},
    {Cause::finite_math,
     Kind::finite_math,
     "finite-math",
     forbidden,
     "6.1, 6.2",
     "infinities and NaNs are assumed not to occur",
     {.needs = Precondition::non_finite,
      .replay = {6, replays::finite_math},
      .gcc = {9, "-fno-finite-math-only", "-ffinite-math-only", all_code, wide_switch},
      .opencl = {3, "-no-cl-finite-math-only", "-cl-finite-math-only", all_code, wide_switch}}},
    {Cause::signed_zero,
     Kind::signed_zero,
     "signed-zero",
     forbidden,
     "6.3",
     "a zero has the wrong sign",
     {.needs = Precondition::zero,
      .replay = {6, replays::signed_zero},
      .gcc = {8, "-fsigned-zeros", "-fno-signed-zeros", all_code, wide_switch},
      .opencl = {6, "-no-cl-no-signed-zeros", "-cl-no-signed-zeros", all_code, wide_switch}}},
    {Cause::either_zero, Kind::signed_zero, "either-zero", permitted, "9.6",
     "fmin and fmax do not order -0 below +0"},
    {Cause::sign_operation_alters_nan, Kind::nan_payload, "sign-operation-alters-nan", forbidden,
     "5.5.1", "negating a NaN also changes its other bits"},
    {Cause::payload_lost, Kind::nan_payload, "payload-lost", permitted, "6.2.3",
     "a NaN's payload is not passed on"},
    {Cause::signalling_nan, Kind::nan_payload, "signalling-nan", undefined, "6.2",
     "a signalling NaN is not treated as IEEE 754-2019 says"},
    {Cause::class_change,
     Kind::class_change,
     "class-change",
     forbidden,
     "6.1, 6.2, 7.4",
     "a result is NaN, infinite or finite where it should not be",
     {// The textbook formula for complex division overflows early.
      .gcc = {.turn = 13,
              .off = "-fno-cx-limited-range",
              .on = "-fcx-limited-range",
              .scope = user_code_only,
              .given = "-ffast-math -Ofast -fcx-limited-range"},
      .clang = {}}},
    {Cause::saturation,
     Kind::class_change,
     "saturation",
     forbidden,
     "7.4",
     "overflow gives the largest finite value",
     {.replay = {6, replays::saturation}}},
    {Cause::nan_to_zero, Kind::integer_conversion, "nan-to-zero", undefined, "5.8",
     "NaN converts to integer 0"},
    {Cause::nan_to_other, Kind::integer_conversion, "nan-to-other", undefined, "5.8",
     "NaN converts to an integer other than 0"},
    {Cause::clamped, Kind::integer_conversion, "clamped", undefined, "5.8",
     "values out of range convert to the nearest limit"},
    {Cause::not_clamped, Kind::integer_conversion, "not-clamped", undefined, "5.8",
     "values out of range do not convert to the nearest limit"},
    {Cause::demoted,
     Kind::narrowed_operands,
     "demoted",
     forbidden,
     "5.4.1",
     "binary64 is computed in binary32",
     {.nvrtc = {1, undemoted_flags, "", operators_only}}},
    {Cause::narrowed_operands,
     Kind::narrowed_operands,
     "narrowed-operands",
     forbidden,
     "5.4.1",
     "operands are first rounded to a narrower format",
     {.replay = {9, replays::narrowed_operands, combining}}},
    {Cause::truncated_accumulation,
     Kind::truncated_accumulation,
     "truncated-accumulation",
     permitted,
     "9.4",
     "tensor cores cut off the terms and the sum",
     {.replay = {12, replays::truncated_accumulation}}},
    {Cause::order_dependent, Kind::order_dependent, "order-dependent", permitted, "9.4",
     "the result depends on the order in which the terms are added"},
    {Cause::missing_rounding_mode,
     Kind::missing_rounding_mode,
     "missing-rounding-mode",
     forbidden,
     "4.3.3",
     "the rounding mode that was asked for is not followed",
     {.needs = Precondition::directed_rounding,
      .replay = {8, replays::missing_rounding_mode, combining},
      .gcc = {12, "-frounding-math", "", operators_only}}},
    {Cause::no_flags, Kind::missing_flags, "no-flags", forbidden, "7.1",
     "there are no exception flags"},
    {Cause::wrong_flags, Kind::missing_flags, "wrong-flags", forbidden, "7.1",
     "the right value comes with the wrong exception flags"},
    {Cause::different_source, Kind::different_source, "different-source", permitted, "",
     "the two builds compile different source"},
    {Cause::unexplained, Kind::unexplained, "unexplained", forbidden, "4.3",
     "no known cause gives these bits"},
}};

static_assert(std::ranges::is_sorted(cause_table, {}, &CauseFacts::cause));

struct KindNames {
  std::string_view name;
  std::string_view plain_name;
};

// In the order of Kind.
constexpr std::array<KindNames, kind_count + 1> kind_names{{
    {"flushed-input", "subnormal operands read as zero"},
    {"flushed-result", "subnormal results flushed to zero"},
    {"contraction", "fused multiply-add"},
    {"excess-precision", "extra precision"},
    {"reassociation", "regrouped operations"},
    {"reciprocal", "division by way of a reciprocal"},
    {"approximation", "fast approximations"},
    {"math-library", "the math library"},
    {"constant-folding", "functions computed by the compiler"},
    {"finite-math", "ignored NaNs and infinities"},
    {"signed-zero", "the sign of zero"},
    {"nan-payload", "the bits of a NaN"},
    {"class-change", "the handling of overflow and NaNs"},
    {"integer-conversion", "out-of-range conversion to an integer"},
    {"narrowed-operands", "operands rounded to a narrower format"},
    {"truncated-accumulation", "truncation in tensor cores"},
    {"order-dependent", "the order of a sum"},
    {"missing-rounding-mode", "an ignored rounding mode"},
    {"missing-flags", "missing exception flags"},
    {"unexplained", "an unknown cause"},
    {"different-source", "different source code"},
}};

}  // namespace

std::span<const CauseFacts> all_causes() { return cause_table; }

const CauseFacts& facts_of(Cause cause) { return cause_table[static_cast<std::size_t>(cause)]; }

const CauseFacts* find_cause(std::string_view name) {
  const auto* found = std::ranges::find(cause_table, name, &CauseFacts::name);
  return found == cause_table.end() ? nullptr : found;
}

const CauseSwitch* CauseTests::switch_of(Toolchain toolchain) const {
  for (const auto& [owner, column] : {std::pair{Toolchain::gcc, &gcc},
                                      {Toolchain::clang, &clang},
                                      {Toolchain::nvrtc, &nvrtc},
                                      {Toolchain::opencl, &opencl}}) {
    if (owner == toolchain && column->off != nullptr) {
      return column;
    }
  }
  return nullptr;
}

Causes causes_of(Traits seen) {
  Causes found;
  for (const CauseFacts& facts : cause_table) {
    if (facts.tests.trait && seen.contains(*facts.tests.trait)) {
      found.insert(facts.cause);
    }
  }
  return found;
}

Causes plausible_causes(Causes allowed, Traits seen) {
  Causes plausible = causes_of(seen);
  allowed.for_each([&](Cause cause) {
    if (!facts_of(cause).tests.trait) {
      plausible.insert(cause);
    }
  });
  return plausible;
}

std::string_view name_of(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)).name; }

std::string_view plain_name_of(std::string_view kind) {
  const auto* found = std::ranges::find(kind_names, kind, &KindNames::name);
  return found == kind_names.end() ? kind : found->plain_name;
}

std::string_view name_of(Standing standing) {
  constexpr std::array<std::string_view, 3> names{"forbidden", "permitted", "undefined"};
  return names.at(static_cast<std::size_t>(standing));
}

}  // namespace ulpscope
