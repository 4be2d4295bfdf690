#pragma once

#include <functional>
#include <optional>
#include <span>

#include "src/judge/documentation.h"
#include "src/judge/flag_change.h"

// Shows a cause by experiment: the code is built again with flags that forbid just that cause.
namespace ulpscope {

/// One thing that a build's flags permit, and the change of flags that forbids it.
struct FlagSwitch {
  Cause cause;
  std::string flag;  // The narrowest flag that permits it.
  FlagChange off;
  bool is_wide = false;  // As in `CauseSwitch`.
  int side = 0;          // Of two builds that are compared, the one that has the switch.
  std::string call{};    // Of a vector routine: the function that it stands for,
  std::vector<std::string> routines{};  // its own names,
  FlagChange remedy{};                  // and what a user's build needs in the place of `off`.

  bool is_of_openmp() const { return flag.starts_with("-fopenmp"); }
  const FlagChange& advised() const { return remedy.empty() ? off : remedy; }
};

/// The switches that may change the results of `subject`, in the order in which to turn them off.
/// With no subject, they are those for a user's function. `seen` is what the build's canary showed,
/// and `vector_math` is as its `Module` gives it.
std::vector<FlagSwitch> switches_for(const Documentation& documentation,
                                     const std::optional<Subject>& subject, Traits seen,
                                     std::span<const std::string> vector_math = {});

/// The toolchain's switch for a cause, whatever the build's flags are. Empty if it has none.
std::optional<FlagSwitch> switch_for(const Documentation& documentation, Cause cause);

enum class AfterControl : std::uint8_t { keep_off, turn_on_again, stop };

/// Calls `run_control` for one switch after another, with the change that turns off that switch and
/// those of its side that were kept off. So a difference that two causes each suffice to make is
/// still found, and a wide switch can change only what the narrow ones left. Returns whether a
/// control said to stop.
bool turn_off_in_turn(
    std::span<const FlagSwitch> switches,
    const std::function<AfterControl(const FlagSwitch&, const FlagChange& all_off)>& run_control);

/// The special values that a calculation meets when it is done as written.
class ValuesMet {
 public:
  void add(const Real& value) {
    has_zero_ = has_zero_ || value.is_zero();
    has_non_finite_ = has_non_finite_ || !value.is_finite();
  }

  /// Whether `cause` has anything to act on. Compilers make other changes only when they may also
  /// ignore NaNs and the sign of zero, so the switches of these two prove nothing by themselves.
  bool leave_room_for(Cause cause) const {
    const Precondition needs = facts_of(cause).tests.needs;
    return (needs != Precondition::non_finite || has_non_finite_) &&
           (needs != Precondition::zero || has_zero_);
  }

 private:
  bool has_zero_ = false;
  bool has_non_finite_ = false;
};

}  // namespace ulpscope
