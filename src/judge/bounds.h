#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/mode.h"
#include "reference/evaluate.h"

namespace ulpscope {

enum class Measure : std::uint8_t {
  none,  // The vendor states no bound here.
  ulp_distance,
  ulp_error,
  absolute,
  relative,
};

/// The values of one operand for which a bound is stated. Both ends belong to it.
struct Domain {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool of_magnitude = false;
  std::size_t operand = 0;

  bool is_everything() const { return low == Domain{}.low && high == Domain{}.high; }
};

struct Bound {
  Measure measure = Measure::none;
  double limit = 0;
  Domain domain{};
  double growth = 0;  // The limit rises by floor(|growth x|).
};

/// A vendor's accuracy promise for one function and format.
struct Accuracy {
  std::vector<Bound> bounds;  // The first whose domain holds an input applies to it.
  std::string_view source;

  /// Null where no bound is stated.
  const Bound* bound_at(const Format& format, std::span<const Bits> operands) const;

  /// False only if a bound is stated for these operands and `got` breaks it.
  bool allows(const Subject& subject, std::span<const Bits> operands, const Expected& expected,
              Bits got) const;

  std::string describe() const;
};

/// For div, rcp and sqrt this is the bound of the approximate form.
Accuracy documented_accuracy(Toolchain toolchain, std::string_view operation, const Format& format);

/// Of a function that the mode same-math replaces, in binary32 or binary64.
Accuracy same_math_accuracy(std::string_view operation, const Format& format);

/// The intrinsic that --use_fast_math puts in place of a binary32 function, or null.
const Operation* fast_substitute(const Subject& subject);

/// Whether the bound with that source is one that we chose, as the library's makers state none.
bool is_own_limit(std::string_view source);

/// `bound` for a table's cell, marked if it is our own.
std::string with_owner(const std::string& bound, std::string_view source);

}  // namespace ulpscope
