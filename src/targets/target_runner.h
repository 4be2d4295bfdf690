#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "device/canary.h"
#include "src/judge/diagnosis.h"
#include "src/targets/platforms.h"

namespace ulpscope {

Kernel kernel_for(const Subject& subject);

/// False where every rounding mode gives the same result, as in a widening conversion.
bool depends_on_rounding(const Operation& operation, const Format& format);

/// Runs subjects on one target. It builds them in a few modules, each when first needed, and the
/// same again with other flags when the judge asks for a control.
class TargetRunner {
 public:
  TargetRunner(TargetSpec spec, std::shared_ptr<const Target> target);

  const TargetSpec& spec() const { return spec_; }
  const TargetDescription& description() const { return target_->description(); }
  const Documentation& documentation() const { return documentation_; }
  bool supports(const Subject& subject) const { return target_->supports(kernel_for(subject)); }

  /// Every subject must be added before the first module is built.
  void add(const Subject& subject) { add(subject, kernel_for(subject)); }
  /// Runs `kernel` for the subject: its own with a judge, or a user's function.
  void add(const Subject& subject, const Kernel& kernel);
  std::vector<std::string> module_names() const;

  // Several threads may call the rest at once. They throw `Error` if the code fails to build or
  // run.
  const VerifiedModule& module(const std::string& name, const std::vector<std::string>& flags = {});
  const VerifiedModule& module_of(const Subject& subject);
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

  struct Build {
    std::mutex mutex;
    VerifiedModule verified;
    std::string failure;
  };

  TargetSpec spec_;
  std::shared_ptr<const Target> target_;
  Documentation documentation_;
  std::map<std::string, std::vector<Kernel>> kernels_;
  std::map<const Operation*, std::shared_ptr<const UserFunction>> user_functions_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::vector<std::string>>, Build> builds_;
  std::map<std::pair<const Operation*, Rounding>, bool> is_substituted_;  // In binary32.
};

}  // namespace ulpscope
