#pragma once

#include "src/judge/diagnosis.h"
#include "src/targets/platforms.h"
#include "src/targets/target_build.h"

namespace ulpscope {

Kernel kernel_for(const Subject& subject);

/// False where every rounding mode gives the same result, as in a widening conversion.
bool depends_on_rounding(const Operation& operation, const Format& format);

/// A build whose kernels are those of subjects, so that the judge can measure and diagnose them.
class OperationBuild : public TargetBuild {
 public:
  /// `opened` is the recipe's target, if the caller has it already. Throws if it does not open.
  explicit OperationBuild(const TargetRecipe& recipe,
                          const std::shared_ptr<const Target>& opened = nullptr);

  bool supports(const Subject& subject) const { return target()->supports(kernel_for(subject)); }

  void add(const Subject& subject) { add(subject, kernel_for(subject)); }
  /// Runs `kernel` for the subject: its own with a judge, or a user's function.
  void add(const Subject& subject, const Kernel& kernel);

  // The rest throw `Error` if the code fails to build or run.
  Module& module_of(const Subject& subject, const FlagChange& change = {});
  /// What the canary saw, as far as it bears on `subject`.
  Traits traits_for(const Subject& subject);
  KernelOutput run(const Subject& subject, const Cases& cases, bool with_flags);

  /// The intrinsic that fast math has put in the function's place, as their equal results on
  /// thousands of cases show; or null.
  const Operation* substitute_in(const Subject& subject);

  /// Refers to `batch`, which must outlive it.
  JudgedTarget for_judging(const Batch& batch);

 private:
  Kernel kernel_of(const Subject& subject) const;

  std::map<const Operation*, std::shared_ptr<const UserFunction>> user_functions_;
  std::mutex substitutes_mutex_;
  std::map<std::pair<const Operation*, Rounding>, bool> is_substituted_;  // In binary32.
};

}  // namespace ulpscope
