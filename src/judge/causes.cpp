#include "src/judge/causes.h"

#include <algorithm>
#include <array>

namespace ulpscope {
namespace {

using enum Standing;

constexpr std::array<CauseFacts, cause_count> cause_table{{
    {Cause::flushed_input, Kind::flushed_input, "flushed-input", forbidden, "3.3",
     "subnormal operands are read as zero"},
    {Cause::flushed_result, Kind::flushed_result, "flushed-result", forbidden, "7.5",
     "subnormal results become zero"},
    {Cause::truncated_product, Kind::contraction, "truncated-product", forbidden, "5.4.1",
     "a product is cut off, not rounded, before it is added"},
    {Cause::contraction, Kind::contraction, "contraction", permitted, "10.4",
     "a product and a sum are fused and rounded once"},
    {Cause::excess_precision, Kind::excess_precision, "excess-precision", permitted, "10.3",
     "results pass through a wider format"},
    {Cause::reassociation, Kind::reassociation, "reassociation", permitted, "10.4",
     "terms are regrouped as if they were real numbers"},
    {Cause::flushed_reciprocal, Kind::reciprocal, "flushed-reciprocal", forbidden, "5.4.1",
     "a huge divisor's reciprocal is flushed to zero"},
    {Cause::reciprocal, Kind::reciprocal, "reciprocal", forbidden, "5.4.1",
     "division multiplies by a rounded reciprocal"},
    {Cause::approximation, Kind::approximation, "approximation", forbidden, "5.4.1",
     "an approximation stands in for the operation"},
    {Cause::fast_function, Kind::approximation, "fast-function", permitted, "9.2",
     "a fast, less accurate version of the function runs"},
    {Cause::math_library, Kind::math_library, "math-library", permitted, "9.2",
     "the library function is not correctly rounded"},
    {Cause::exact_function_wrong, Kind::math_library, "exact-function-wrong", forbidden, "5.3.1",
     "the library gets wrong a result that IEEE 754 prescribes"},
    {Cause::constant_folding, Kind::constant_folding, "constant-folding", permitted, "9.2",
     "the compiler's own value for a call with constant operands is not the library's"},
    {Cause::finite_math, Kind::finite_math, "finite-math", forbidden, "6.1, 6.2",
     "infinities and NaNs are assumed not to occur"},
    {Cause::signed_zero, Kind::signed_zero, "signed-zero", forbidden, "6.3",
     "a zero has the wrong sign"},
    {Cause::either_zero, Kind::signed_zero, "either-zero", permitted, "9.6",
     "fmin and fmax do not order -0 below +0"},
    {Cause::sign_operation_alters_nan, Kind::nan_payload, "sign-operation-alters-nan", forbidden,
     "5.5.1", "a sign operation does not just set a NaN's sign bit"},
    {Cause::payload_lost, Kind::nan_payload, "payload-lost", permitted, "6.2.3",
     "a NaN's payload is not passed on"},
    {Cause::signalling_nan, Kind::nan_payload, "signalling-nan", undefined, "6.2",
     "a signalling NaN is treated otherwise than 754-2019 says"},
    {Cause::class_change, Kind::class_change, "class-change", forbidden, "6.1, 6.2, 7.4",
     "NaN, infinity and finite results are exchanged"},
    {Cause::saturation, Kind::class_change, "saturation", forbidden, "7.4",
     "overflow gives the largest finite value"},
    {Cause::nan_to_zero, Kind::integer_conversion, "nan-to-zero", undefined, "5.8",
     "NaN converts to integer 0"},
    {Cause::nan_to_other, Kind::integer_conversion, "nan-to-other", undefined, "5.8",
     "NaN converts to an integer other than 0"},
    {Cause::clamped, Kind::integer_conversion, "clamped", undefined, "5.8",
     "values out of range convert to the nearest limit"},
    {Cause::not_clamped, Kind::integer_conversion, "not-clamped", undefined, "5.8",
     "values out of range do not convert to the nearest limit"},
    {Cause::demoted, Kind::narrowed_operands, "demoted", forbidden, "5.4.1",
     "binary64 is computed in binary32"},
    {Cause::narrowed_operands, Kind::narrowed_operands, "narrowed-operands", forbidden, "5.4.1",
     "operands are first rounded to a narrower format"},
    {Cause::truncated_accumulation, Kind::truncated_accumulation, "truncated-accumulation",
     permitted, "9.4", "tensor cores cut off the terms and the sum"},
    {Cause::order_dependent, Kind::order_dependent, "order-dependent", permitted, "9.4",
     "the result depends on the order in which the terms are added"},
    {Cause::missing_rounding_mode, Kind::missing_rounding_mode, "missing-rounding-mode", forbidden,
     "4.3.3", "the rounding mode that was asked for is not followed"},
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

}  // namespace

std::span<const CauseFacts> all_causes() { return cause_table; }

const CauseFacts& facts_of(Cause cause) { return cause_table[static_cast<std::size_t>(cause)]; }

const CauseFacts* find_cause(std::string_view name) {
  const auto* found = std::ranges::find(cause_table, name, &CauseFacts::name);
  return found == cause_table.end() ? nullptr : found;
}

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, kind_count + 1> names{
      "flushed-input",     "flushed-result",
      "contraction",       "excess-precision",
      "reassociation",     "reciprocal",
      "approximation",     "math-library",
      "constant-folding",  "finite-math",
      "signed-zero",       "nan-payload",
      "class-change",      "integer-conversion",
      "narrowed-operands", "truncated-accumulation",
      "order-dependent",   "missing-rounding-mode",
      "missing-flags",     "unexplained",
      "different-source"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Standing standing) {
  constexpr std::array<std::string_view, 3> names{"forbidden", "permitted", "undefined"};
  return names.at(static_cast<std::size_t>(standing));
}

}  // namespace ulpscope
