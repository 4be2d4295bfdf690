#pragma once

#include "src/audit/replay/replay.h"

// What can be read from replays.
namespace ulpscope {

struct Parting {
  int side;  // The trace that leaves IEEE 754 here.
  Cause cause;
  ir::Step step;
};

/// The departures that the difference between two replays' outputs goes back to, earliest first.
std::vector<Parting> partings(const ReplayTrace& first, const ReplayTrace& second);

struct Cancellation {
  ir::Site site;
  int bits;  // The leading bits that cancel.
};

/// The sum behind the outputs that magnifies earlier rounding errors most, if by a hundred or more.
std::optional<Cancellation> worst_cancellation(const ReplayTrace& trace);

/// The first step that would be pointless in real arithmetic, as (a + b) - a is.
std::optional<ir::Site> relies_on_rounding(const ReplayTrace& trace);

/// Where a cause that only a switch has shown must act: the one line on which it can.
std::optional<ir::Site> only_site_for(const ReplayTrace& trace, Cause cause);

}  // namespace ulpscope
