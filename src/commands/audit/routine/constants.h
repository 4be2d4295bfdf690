#pragma once

#include "src/commands/audit/routine/sides.h"

namespace ulpscope::audit {

/// The floating-point constants in the code of all versions, without their signs. Those above a
/// million are left out, since they stand for infinity or mark a value as missing.
struct Constants {
  explicit Constants(const Sides& sides);

  std::vector<double> all;  // In ascending order, and never empty.
  /// Those that no version has with another rounding. An input that equals one of the others would
  /// set two right versions apart.
  std::vector<double> unambiguous;
  /// If two versions compare with limits that are nearly the same, words that say so. Inputs seldom
  /// fall between such limits.
  std::string near_limits;
};

}  // namespace ulpscope::audit
