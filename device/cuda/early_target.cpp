#include "device/cuda/early_target.h"

#include <algorithm>

#include "device/cuda/early_kernels.h"
#include "device/cuda/ptx_module.h"
#include "device/model/capabilities.h"
#include "device/same_math.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

class EarlyTarget : public Target {
 public:
  EarlyTarget(int capability, const std::vector<std::string>& flags)
      : capability_(capability),
        description_{.origin = Origin::modelled,
                     .toolchain = Toolchain::nvrtc,
                     .device = "rule-based model",
                     .capability = capability_name(capability),
                     .compiler = "no compiler",
                     .flags = flags,
                     .command = flags,
                     .evidence = Evidence::documents} {}

  const TargetDescription& description() const override { return description_; }
  Expectation expectation() const override { return cuda_expectation(description_.flags); }
  bool supports(const Kernel& kernel) const override {
    return !early_kernel(build(), kernel).empty();
  }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const override {
    std::string text;
    for (const Kernel& kernel : kernels) {
      const auto code = early_kernel(build(), kernel);
      if (code.empty()) {
        throw Error(
            "no compiler targets {} any more, so only basic operations and source patterns "
            "are modelled; sm_{} and later run any code",
            description_.capability, first_compiled);
      }
      text += code;
    }
    using enum ptx::Contraction;
    const auto contraction = capability_ < first_with_ieee_binary32 ? truncated : fused;
    return load_ptx(text, kernels, settings().fuses ? contraction : none);
  }

  std::unique_ptr<Target> with_flags(const std::vector<std::string>& flags) const override {
    auto all = description_.flags;
    all.insert(all.end(), flags.begin(), flags.end());
    const bool leaves_demotion = !std::ranges::search(flags, split(undemoted_flags)).empty();
    return std::make_unique<EarlyTarget>(leaves_demotion ? first_with_binary64 : capability_,
                                         with_last_settings(all));
  }

 private:
  CudaSettings settings() const { return cuda_settings(description_.flags); }
  EarlyBuild build() const { return {capability_, settings()}; }

  int capability_;
  TargetDescription description_;
};

}  // namespace

std::unique_ptr<Target> open_early_model(const TargetSpec& spec, int capability) {
  auto flags = with_last_settings(spec.flags_for(Toolchain::nvrtc));
  if (same_math::is_among(flags)) {
    throw Error(
        "{} is modelled without math functions, so it has no same-math mode; sm_{} and later have",
        spec.platform, first_compiled);
  }
  for (const auto& flag : flags) {
    if (!is_arithmetic_setting(flag)) {
      throw Error(
          "{} takes only --ftz, --fmad, --prec-div and --prec-sqrt (=true or =false) and "
          "--use_fast_math, not '{}'",
          spec.platform, excerpt(flag));
    }
  }
  if (capability < first_with_ieee_binary32) {
    // The hardware leaves no choice in these.
    flags.insert(flags.end(), {"--ftz=true", "--prec-div=false", "--prec-sqrt=false"});
  }
  return std::make_unique<EarlyTarget>(capability, with_last_settings(flags));
}

}  // namespace ulpscope
