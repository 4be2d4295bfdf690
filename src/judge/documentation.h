#pragma once

#include <array>
#include <string>
#include <vector>

#include "device/target.h"
#include "reference/operation.h"
#include "src/judge/bounds.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// Flags that turn one behaviour off and nothing else.
struct Switch {
  Cause cause;
  std::vector<std::string> flags;
};

/// What a platform's makers and a target's flags say may happen. It decides whether a deviation is
/// a finding, and which experiments are worth running, but never what a deviation's cause is.
class Documentation {
 public:
  explicit Documentation(const TargetDescription& target);

  Toolchain toolchain() const { return toolchain_; }

  /// Who says that `cause` may affect `subject`; empty if nobody does.
  std::string source_for(Cause cause, const Subject& subject) const;
  Causes allowed_for(const Subject& subject) const;

  /// The bound that holds under the target's flags.
  Accuracy accuracy_of(std::string_view operation, const Format& format) const;

  /// Whether directed rounding is meant to work, and so is tested without being asked for.
  bool promises_rounding_modes() const;

  /// In the order in which to turn them off, given what the target's canary showed.
  std::vector<Switch> switches_for(const Subject& subject, Traits seen) const;

 private:
  bool allows(Cause cause) const { return !sources_[static_cast<std::size_t>(cause)].empty(); }

  Toolchain toolchain_;
  std::vector<const Format*> without_subnormals_;
  bool has_no_root_table_;  // Before 6.0, the approximate square root is 1 / (1 / sqrt x).
  bool has_old_cuda_library_;
  std::array<std::string, cause_count> sources_;
};

/// The causes that a canary's sightings stand for.
Causes causes_of(Traits traits);

}  // namespace ulpscope
