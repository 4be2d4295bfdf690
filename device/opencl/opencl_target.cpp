#include "device/opencl/opencl_target.h"

#include <algorithm>

#include "device/includes.h"
#include "device/kernel_source.h"
#include "device/opencl/devices.h"
#include "device/opencl/opencl_kernels.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace ulpscope {
namespace {

class OpenClTarget : public Target {
 public:
  OpenClTarget(int number, const std::vector<std::string>& flags, Expectation expectation)
      : number_(number),
        device_(opencl::device(number)),
        expectation_(expectation),
        description_{.toolchain = Toolchain::opencl,
                     .device = device_.name.data(),
                     .driver = device_.driver.data(),
                     .compiler = fmt::format("OpenCL {} of {}", split(device_.version.data()).at(1),
                                             device_.platform.data()),
                     .flags = opencl::build_options(device_, flags),
                     .command = {"clBuildProgram", "opencl_module.cl"}} {
    std::ranges::copy(description_.flags, std::back_inserter(description_.command));
    for (const auto& [format, config] : {std::pair{&f16, device_.f16_config},
                                         {&f32, device_.f32_config},
                                         {&f64, device_.f64_config}}) {
      if (config != 0 && (config & opencl::denormals) == 0) {
        description_.without_subnormals.push_back(format);
      }
    }
    // No option can bring back what the device says that it lacks.
    if ((device_.f32_config & opencl::denormals) == 0) {
      expectation_.absent = expectation_.absent - Traits{Trait::flushing};
    }
    if ((device_.f32_config & opencl::correctly_rounded_divide_sqrt) == 0) {
      expectation_.absent = expectation_.absent - Traits{Trait::approximate_division};
    }
  }

  const TargetDescription& description() const override { return description_; }
  Expectation expectation() const override { return expectation_; }
  bool supports(const Kernel& kernel) const override { return opencl::supports(device_, kernel); }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const override {
    auto options = description_.flags;
    if (const auto& user = kernels.front().user) {
      std::ranges::move(user_options(*user), std::back_inserter(options));
    }
    const auto source = opencl::source_of(device_, kernels);
    const auto headers = note_possible_headers({{"", source}}, options);
    if (!headers.empty()) {
      // A driver's own cache may go by the source and the options alone.
      options.push_back("-DULPSCOPE_HEADERS_" + fingerprint(headers));
    }
    return std::make_unique<Module>(opencl::worker(number_)->load(opencl::code_of(source, options)),
                                    opencl::symbol_of, fingerprint(source + headers));
  }

  std::unique_ptr<Target> with_flags(const std::vector<std::string>& flags) const override {
    auto all = description_.flags;
    all.insert(all.end(), flags.begin(), flags.end());
    return std::make_unique<OpenClTarget>(number_, all, Expectation{});
  }

 private:
  int number_;
  opencl::DeviceInfo device_;
  Expectation expectation_;
  TargetDescription description_;
};

}  // namespace

std::unique_ptr<Target> open_opencl(const TargetSpec& spec, int number) {
  const auto flags = spec.flags_for(Toolchain::opencl);
  if (std::string_view(opencl::device(number).profile.data()) == "EMBEDDED_PROFILE") {
    throw Error("it has OpenCL's embedded profile, and only the full profile's bounds are known");
  }
  return std::make_unique<OpenClTarget>(number, flags, spec.expectation());
}

}  // namespace ulpscope
