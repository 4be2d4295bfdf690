#pragma once

#include "reference/real.h"
#include "src/judge/causes.h"

namespace ulpscope {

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
    return (cause != Cause::finite_math || has_non_finite_) &&
           (cause != Cause::signed_zero || has_zero_);
  }

 private:
  bool has_zero_ = false;
  bool has_non_finite_ = false;
};

}  // namespace ulpscope
