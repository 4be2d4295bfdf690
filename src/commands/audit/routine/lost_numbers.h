#pragma once

#include "src/commands/audit/routine/judgement.h"

// Outputs that are a number on one side, and a NaN or an infinity on another.
namespace ulpscope::audit {

inline constexpr const char* ways_to_lose_a_number =
    "overflows or underflows on the way, or rounding leads it to something like the square root of "
    "a negative number";

struct LostNumber {
  Entry entry;
  std::size_t side;   // That gives the NaN or the infinity.
  std::size_t other;  // That gives a number.
};

/// The first in a launch.
std::optional<LostNumber> lost_number_in(const Setting& setting, const LaunchShape& shape,
                                         const Results& results);

/// A launch that loses a number.
struct Loss {
  enum class Inputs : std::uint8_t { given, ordinary, in_range, extreme };

  Trial trial;
  Results results;
  LostNumber number;
  Inputs inputs;
};

/// Runs the launch again. It is `in_range` if it still loses a number when only the inputs with a
/// --range stay extreme. Empty if it loses none this time.
std::optional<Loss> loss_in(const Setting& setting, const LaunchShape& shape, const Draw& draw);

/// Which side loses a number, on which inputs and why. `judgement` is of the loss's entry alone,
/// and `obstacle` says why the formulas are not known to agree, if they are not.
std::string loss_text(const Setting& setting, const Loss& loss, const Judgement& judgement,
                      const std::string& obstacle);

}  // namespace ulpscope::audit
