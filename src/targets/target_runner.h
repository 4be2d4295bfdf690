#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "device/canary.h"
#include "device/platforms.h"
#include "src/differ/diagnosis.h"

namespace ulpscope {

/// Like `find_platform`, but also knows "reference". Throws for a target that could run nowhere.
Opener find_opener(const TargetSpec& spec);

Kernel kernel_for(const Subject& subject);

/// False where every rounding mode gives the same result, as in a widening conversion.
bool depends_on_rounding(const Operation& operation, const Format& format);

/// Runs subjects on one target. It builds them in a few modules, each when first needed, and the
/// same again with other flags when the differ asks for a control.
class TargetRunner {
 public:
  TargetRunner(TargetSpec spec, std::unique_ptr<Target> target);

  const TargetSpec& spec() const { return spec_; }
  const TargetDescription& description() const { return target_->description(); }
  const Documentation& documentation() const { return documentation_; }
  bool supports(const Subject& subject) const { return target_->supports(kernel_for(subject)); }

  /// Every subject must be added before the first module is built.
  void add(const Subject& subject);
  std::vector<std::string> module_names() const;

  // Several threads may call the rest at once. They throw `Error` if the code fails to build or
  // run.
  const VerifiedModule& module(const std::string& name, const std::vector<std::string>& flags = {});
  KernelOutput run(const Subject& subject, const Cases& cases, bool with_flags);

  /// Refers to `batch`, which must outlive it.
  Suspect suspect(const Batch& batch);

 private:
  struct Build {
    std::mutex mutex;
    VerifiedModule verified;
    std::string failure;
  };

  TargetSpec spec_;
  std::unique_ptr<Target> target_;
  Documentation documentation_;
  std::map<std::string, std::vector<Kernel>> kernels_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::vector<std::string>>, Build> builds_;
};

}  // namespace ulpscope
