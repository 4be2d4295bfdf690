#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/enum_set.h"

namespace ulpscope {

/// The public vocabulary of deviations, shared by all commands.
enum class Kind : std::uint8_t {
  flushed_input,
  flushed_result,
  contraction,
  excess_precision,
  reassociation,
  reciprocal,
  approximation,
  math_library,
  constant_folding,
  finite_math,
  signed_zero,
  nan_payload,
  class_change,
  integer_conversion,
  narrowed_operands,
  truncated_accumulation,
  order_dependent,
  missing_rounding_mode,
  missing_flags,
  unexplained,
  different_source,
};
/// Of the kinds that one operation can show, which leaves out `different_source`.
inline constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::unexplained) + 1;

/// One particular behaviour of some kind. Within a kind, the more telling come first.
enum class Cause : std::uint8_t {
  flushed_input,
  flushed_result,
  truncated_product,
  contraction,
  excess_precision,
  reassociation,
  flushed_reciprocal,
  reciprocal,
  approximation,
  fast_function,
  math_library,
  exact_function_wrong,
  constant_folding,
  finite_math,
  signed_zero,
  either_zero,
  sign_operation_alters_nan,
  payload_lost,
  signalling_nan,
  class_change,
  saturation,
  nan_to_zero,
  nan_to_other,
  clamped,
  not_clamped,
  demoted,
  narrowed_operands,
  truncated_accumulation,
  order_dependent,
  missing_rounding_mode,
  no_flags,
  wrong_flags,
  different_source,
  unexplained,
};
inline constexpr std::size_t cause_count = static_cast<std::size_t>(Cause::unexplained) + 1;
using Causes = EnumSet<Cause>;

/// What IEEE 754 says of a behaviour; `undefined` is the language's word where 754 leaves it open.
enum class Standing : std::uint8_t { forbidden, permitted, undefined };

struct CauseFacts {
  Cause cause;
  Kind kind;
  std::string_view name;
  Standing standing;
  std::string_view clause;  // Of IEEE 754-2019; empty if it has no bearing.
  std::string_view description;
};

std::span<const CauseFacts> all_causes();
const CauseFacts& facts_of(Cause cause);

/// Null if there is no cause of that name.
const CauseFacts* find_cause(std::string_view name);

std::string_view name_of(Kind kind);
std::string_view name_of(Standing standing);

}  // namespace ulpscope
