#pragma once

#include "src/commands/diff/assessment/values.h"

// The precision that values were computed or printed with, which a file's type may overstate.
namespace ulpscope::diff {

/// The significant digits that tell all values of a format apart.
int digits_needed(const Format& format);

/// Half a unit of the last digit that a value of this size was printed with, or 0 if it is binary.
double printing_error(const Side& side, double size);

/// Half a unit of the last digit in the shortest spelling of `value`, which is not zero.
double spelling_error(const Format& format, double value);

struct Precision {
  explicit Precision(const Compared& compared);

  bool is_narrow() const { return format->precision <= f16.precision; }

  const Format* format;  // The coarser side's.
  /// Set if that side alone has such coarse values, and the type of its file does not say so.
  const Side* unexpected = nullptr;
  const Side* coarser = nullptr;  // Null if the sides are alike.
  bool is_assumed = false;        // The values are text with too few digits to show their type.
};

}  // namespace ulpscope::diff
