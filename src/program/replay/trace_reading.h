#pragma once

#include "src/program/replay/replay.h"

// What can be read from replays.
namespace ulpscope {

struct Divergence {
  int side;  // The trace that leaves IEEE 754 here.
  Cause cause;
  ir::Step step;  // For a literal, the one that uses it.
  ir::Number number;
};

/// The departures that a difference in that output of two replays may go back to, earliest first.
std::vector<Divergence> divergences(const ReplayTrace& first, const ReplayTrace& second,
                                    std::size_t output);

struct Cancellation {
  ir::Site site;
  int bits;  // The leading bits that cancel.

  std::string text() const;
};

/// The sum behind that output which magnifies earlier rounding errors most, if a hundredfold.
std::optional<Cancellation> worst_cancellation(const ReplayTrace& trace, std::size_t output);

/// The first step that would be pointless in real arithmetic, as (a + b) - a is.
std::optional<ir::Site> relies_on_rounding(const ReplayTrace& trace);

/// False if the trace has no step of the shape that `cause` needs.
bool has_step_for(const ReplayTrace& trace, Cause cause);

/// The steps that one output is computed from, and those that may have steered the way to it.
class Ancestry {
 public:
  Ancestry(const ReplayTrace& trace, std::size_t output);

  /// In the order in which they ran.
  const std::vector<const TracedValue*>& steps() const { return steps_; }

  /// Some switches turn off two causes, between which these steps decide.
  Cause refined(Cause switched) const;

  /// Where a cause that only a switch has shown must act: the one line on which it can. `call`
  /// names the library function, if the switch was of one.
  std::optional<ir::Site> only_site_for(Cause cause, std::string_view call) const;

 private:
  const ReplayTrace& trace_;
  std::vector<const TracedValue*> steps_;
};

}  // namespace ulpscope
