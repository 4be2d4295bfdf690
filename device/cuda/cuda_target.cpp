#include "device/cuda/cuda_target.h"

#include <algorithm>
#include <array>

#include "device/cuda/cuda_context.h"
#include "device/cuda/cuda_kernels.h"
#include "device/cuda/cuda_settings.h"
#include "device/cuda/file_compiler.h"
#include "device/cuda/gpu.h"
#include "device/cuda/nvrtc.h"
#include "device/cuda/ptx_module.h"
#include "device/cuda/routine_code.h"
#include "device/cuda/user_code.h"
#include "device/host/loaded_code.h"
#include "device/includes.h"
#include "device/model/capabilities.h"
#include "device/routine.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// Whether the flags come to one of the modes in which the built-in operations were held against
/// the hardware: default, no-fma, ftz, approx-div and fast-math.
bool is_verified_mode(const std::vector<std::string>& given) {
  constexpr std::array verified{"", "--fmad=false", "--ftz=true",
                                "--prec-div=false --prec-sqrt=false", "--use_fast_math"};
  const auto flags = with_last_settings(given);
  return std::ranges::all_of(flags, is_arithmetic_setting) &&
         std::ranges::any_of(verified, [&](const char* mode) {
           return cuda_settings(split(mode)) == cuda_settings(flags);
         });
}

std::vector<std::string> toolkit_header_options() {
  auto folders = cuda_files::header_folders();
  if (folders.empty()) {
    throw Error(
        "the functions of 16-bit formats are in cuda_fp16.h and cuda_bf16.h, which were not found; "
        "install the CUDA Toolkit, or set CUDA_HOME to its folder");
  }
  std::ranges::for_each(folders, [](std::string& folder) { folder.insert(0, "-I"); });
  return folders;
}

/// NVRTC's code on a GPU, or with none on the model of one.
class CudaTarget : public Target {
 public:
  CudaTarget(const Gpu* gpu, int capability, const std::vector<std::string>& flags,
             Expectation from_modes)
      : gpu_(gpu),
        capability_(capability),
        from_modes_(from_modes),
        description_{.origin = gpu != nullptr ? Origin::measured : Origin::modelled,
                     .toolchain = Toolchain::nvrtc,
                     .device = gpu != nullptr ? gpu->name() : "PTX model",
                     .capability = capability_name(capability),
                     .driver = gpu != nullptr ? Gpu::driver_version() : "",
                     .compiler = nvrtc::version(),
                     .flags = nvrtc::options_for(capability, flags, product()),
                     .command = {"nvrtc", "cuda_module.cu"}},
        given_flags_(flags) {
    const auto& options = description_.flags;
    description_.command.insert(description_.command.end(), options.begin(), options.end());
    if (gpu == nullptr) {
      const bool is_verified = capability == 90 && description_.compiler.starts_with("NVRTC 13.0.");
      description_.evidence = is_verified ? Evidence::hardware : Evidence::documents;
    }
  }

  const TargetDescription& description() const override { return description_; }
  bool supports(const Kernel& kernel) const override {
    // Before 12.1, NVRTC has the 8-bit conversions only for 9.0.
    const bool lacks_fp8 = capability_ == 89 && nvrtc::release() < std::pair(12, 1);
    const bool is_newer_tanh =
        kernel.operation == "__tanhf" ||
        (needs_toolkit_header(kernel) && kernel.operation.find("tanh") != std::string::npos);
    return cuda_supports(lacks_fp8 ? 86 : capability_, kernel) &&
           (!is_newer_tanh || nvrtc::release() >= std::pair(12, 8));
  }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const override {
    auto options = description_.flags;
    // A worker starts first, so that it makes its context while we compile.
    const bool has_users_code = kernels.front().user || !is_self_contained({}, options);
    const auto worker = gpu_ != nullptr && has_users_code ? cuda_worker(gpu_->number()) : nullptr;
    if (kernels.front().user) {
      std::ranges::move(options_for_user_code(kernels.front(), capability_, given_flags_),
                        std::back_inserter(options));
    }
    if (std::ranges::any_of(kernels, needs_toolkit_header)) {
      std::ranges::move(toolkit_header_options(), std::back_inserter(options));
    }
    if (gpu_ != nullptr) {
      const auto cubin = nvrtc::compile(cuda_sources(kernels), options);
      const auto context = worker ? worker : nearest_cuda_context(gpu_->number());
      return std::make_unique<Module>(context->load(cubin), cuda_symbol, digest_of_sections(cubin),
                                      context);
    }
    auto unjudged = kernels;
    std::ranges::for_each(unjudged, [](Kernel& kernel) { kernel.judges.clear(); });
    return load_ptx(nvrtc::compile(cuda_sources(unjudged), options, product()), kernels,
                    contraction(),
                    description_.evidence == Evidence::hardware && is_verified_mode(given_flags_)
                        ? ptx::Doubts::left_out
                        : ptx::Doubts::marked);
  }

  std::unique_ptr<Executable> compile_routine(const Routine& routine) const override {
    const auto compiled = [&](nvrtc::Product product) {
      return cuda_files::compile(routine.for_gpu, capability_, given_flags_, product);
    };
    const auto ptx = compiled(nvrtc::Product::ptx);
    if (gpu_ == nullptr) {
      const auto by_ptxas = [&](const std::string& text, const std::string& entry) {
        auto flags = given_flags_;
        flags.push_back("--ptxas-options=--entry=" + entry);
        return cuda_files::machine_code_of(text, capability_, flags);
      };
      return routine_on_model(ptx, contraction(),
                              cuda_files::has_nvcc() ? std::function(by_ptxas) : nullptr);
    }
    return routine_on_gpu(ptx, cuda_worker(gpu_->number())->load(compiled(product())));
  }

  std::unique_ptr<Target> with_flags(const std::vector<std::string>& flags) const override {
    auto all = given_flags_;
    all.insert(all.end(), flags.begin(), flags.end());
    return std::make_unique<CudaTarget>(gpu_, capability_, all, Expectation{});
  }

  Expectation expectation() const override {
    const auto from_options = cuda_expectation(description_.flags);
    return {from_modes_.present | from_options.present, from_modes_.absent | from_options.absent};
  }

 private:
  ptx::Contraction contraction() const {
    return cuda_settings(description_.flags).fuses ? ptx::Contraction::as_ptxas
                                                   : ptx::Contraction::none;
  }

  nvrtc::Product product() const {
    return gpu_ != nullptr ? nvrtc::Product::machine_code : nvrtc::Product::ptx;
  }

  const Gpu* gpu_;
  int capability_;
  Expectation from_modes_;
  TargetDescription description_;
  std::vector<std::string> given_flags_;
};

std::unique_ptr<Target> open_on(const Gpu* gpu, int capability, const TargetSpec& spec) {
  const auto flags = spec.flags_for(Toolchain::nvrtc);
  require_cuda_modes(capability, spec);
  for (const auto& flag : spec.raw_flags) {
    if (flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") ||
        flag.starts_with("-gencode")) {
      throw Error("leave out {}: the architecture is that of the platform, here sm_{}", flag,
                  capability);
    }
  }
  auto expectation = spec.expectation();
  if (flags.empty()) {
    expectation.present.insert(Trait::contraction);
  }
  return std::make_unique<CudaTarget>(gpu, capability, flags, expectation);
}

}  // namespace

std::unique_ptr<Target> open_cuda(const TargetSpec& spec, int number) {
  spec.flags_for(Toolchain::nvrtc);  // A mode that CUDA lacks is the first thing to report.
  const Gpu& gpu = Gpu::open(number);
  return open_on(&gpu, gpu.capability(), spec);
}

std::unique_ptr<Target> open_cuda_model(const TargetSpec& spec, int capability) {
  constexpr std::array beyond_ptx{"-G",   "--device-debug",  "-Xptxas", "--ptxas-options",
                                  "-Ofc", "--Ofast-compile", "-dlto",   "--dlink-time-opt"};
  for (const auto& flag : spec.raw_flags) {
    if (std::ranges::count(beyond_ptx, flag.substr(0, flag.find('='))) != 0) {
      throw Error(
          "{} changes what happens after PTX, which is modelled only as ptxas does it by default",
          flag);
    }
  }
  return open_on(nullptr, capability, spec);
}

}  // namespace ulpscope
