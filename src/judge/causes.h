#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "device/mode.h"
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
  unfused_fma,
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

struct Subject;
struct Variation;

/// How a cause is replayed in the reference's arithmetic.
struct CauseReplay {
  /// Of two hypotheses with equally many causes, the one with the lower turn is tried first.
  int turn = 0;
  /// The ways in which the cause can change the subject, the likeliest first.
  std::vector<Variation> (*variations)(const Subject& subject, Traits seen) = nullptr;
  /// Whether it is also tried on top of each hypothesis of an earlier turn.
  bool combines = false;
};

/// The code for which a switch is tried.
enum class SwitchScope : std::uint8_t {
  all_code,
  operators_only,     // All but a single call of a library function.
  compound_only,      // Code of several operations, which includes a user's function.
  single_only,        // One operation or call.
  user_code_only,     // A user's function, if the build has one of the flags in `given`.
  confirmation_only,  // A user's function, and only to confirm what a replay has shown.
};

/// The flags with which one toolchain turns a cause off and on. Lists are separated by spaces.
struct CauseSwitch {
  /// Switches go off in the order of their turns. The narrowest come first, because a wider
  /// permission often enables a narrower one: GCC reassociates only without signed zeros, and both
  /// host compilers estimate reciprocals only under finite math.
  int turn = 0;
  const char* off = nullptr;  // Null if the toolchain has no such switch.
  const char* on = "";        // The narrowest flag that permits the cause, as users are told it.
  SwitchScope scope = SwitchScope::all_code;
  /// The switch also takes away what other causes need, so it tells only once those are off.
  bool is_wide = false;
  std::optional<Trait> only_if_seen{};  // By the canary.
  const char* given = "";
  const char* removed = "";  // Flags that must go when those of `off` are added.
};

/// What a calculation must meet for a cause to have anything to act on.
enum class Precondition : std::uint8_t { none, zero, non_finite, directed_rounding };

/// When a cause is possible, and how it is shown.
struct CauseTests {
  std::optional<Trait> trait{};  // If the canary tests for the cause, the trait that it reports.
  Precondition needs = Precondition::none;
  CauseReplay replay{};
  CauseSwitch gcc{};
  CauseSwitch clang = gcc;
  CauseSwitch nvrtc{};
  CauseSwitch opencl{};

  /// Null if the toolchain has none.
  const CauseSwitch* switch_of(Toolchain toolchain) const;
};

struct CauseFacts {
  Cause cause;
  Kind kind;
  std::string_view name;
  Standing standing;
  std::string_view clause;  // Of IEEE 754-2019; empty if it has no bearing.
  std::string_view description;
  CauseTests tests{};
};

std::span<const CauseFacts> all_causes();
const CauseFacts& facts_of(Cause cause);

/// Null if there is no cause of that name.
const CauseFacts* find_cause(std::string_view name);

/// The causes that a canary's sightings stand for.
Causes causes_of(Traits seen);

/// Those of the `allowed` causes for which the canary has no test, and those that it saw.
Causes plausible_causes(Causes allowed, Traits seen);

std::string_view name_of(Kind kind);
/// For a sentence, such as "fused multiply-add" for the kind named "contraction".
std::string_view plain_name_of(std::string_view kind);
std::string_view name_of(Standing standing);

}  // namespace ulpscope
