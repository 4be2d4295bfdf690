#pragma once

#include <array>
#include <string>
#include <vector>

#include "device/target.h"
#include "reference/operation.h"
#include "src/judge/bounds.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// The subject that stands for a user's function where a question needs one. It has several
/// operations, and is in binary32, for which a GPU's flags permit most.
inline Subject user_code_subject() { return {find_operation("mul_add"), &f32}; }

/// What a platform's makers and a target's flags say may happen. It decides whether a deviation is
/// a finding, and which experiments are worth running, but never what a deviation's cause is.
class Documentation {
 public:
  explicit Documentation(const TargetDescription& target);

  Toolchain toolchain() const { return toolchain_; }
  bool has_flag(std::string_view flag) const;

  /// Who says that `cause` may affect `subject`; empty if nobody does.
  std::string source_for(Cause cause, const Subject& subject) const;
  Causes allowed_for(const Subject& subject) const;

  /// The bound that holds under the target's flags.
  Accuracy accuracy_of(std::string_view operation, const Format& format) const;

  /// Whether directed rounding is meant to work, and so is tested without being asked for.
  bool promises_rounding_modes() const;

 private:
  bool allows(Cause cause) const { return !sources_[static_cast<std::size_t>(cause)].empty(); }

  Toolchain toolchain_;
  std::vector<std::string> flags_;
  std::vector<const Format*> without_subnormals_;
  bool has_no_root_table_;  // Before 6.0, the approximate square root is 1 / (1 / sqrt x).
  bool has_old_cuda_library_;
  std::array<std::string, cause_count> sources_;
};

}  // namespace ulpscope
