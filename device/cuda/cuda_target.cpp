#include "device/cuda/cuda_target.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>

#include "device/cuda/cuda_kernels.h"
#include "device/cuda/cuda_settings.h"
#include "device/cuda/gpu.h"
#include "device/cuda/nvrtc.h"
#include "device/cuda/ptx_module.h"
#include "device/cuda/user_code.h"
#include "device/host/loaded_code.h"
#include "device/model/capabilities.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

class CudaModule : public Module {
 public:
  CudaModule(const Gpu& gpu, const std::string& cubin)
      : gpu_(&gpu),
        code_(gpu, cubin),
        digest_(digest_of_sections(cubin)),
        operands_(gpu, max_batch * max_case_bytes),
        results_(gpu, std::max(max_batch * sizeof(Bits), max_consecutive * sizeof(float))) {}

  KernelOutput run(const Kernel& kernel, const Cases& cases, bool /*with_flags*/) override {
    KernelOutput output{BitArray(*kernel.result, cases.size() * kernel.results), {}};
    output.seconds = evaluate(kernel, cases.size(), cases.bytes(), output.results.bytes());
    return output;
  }

  void run_consecutive(const Kernel& kernel, std::uint32_t first,
                       std::span<std::uint32_t> results) override {
    std::iota(results.begin(), results.end(), first);
    evaluate(kernel, results.size(), std::as_bytes(results), std::as_writable_bytes(results));
  }

  std::string code_digest() override { return digest_; }

  bool has_judges() const override { return true; }

  double run_judge(const Kernel& kernel, std::span<const std::byte> request, std::size_t blocks,
                   std::span<std::byte> answer) override {
    // One at a time, with buffers that all modules share: that bounds the memory, and keeps
    // another judge's kernel out of this one's time.
    const auto lock = gpu_->scratch_lock();
    GpuBuffer& on_device = gpu_->scratch(0, request.size());
    GpuBuffer& answered = gpu_->scratch(1, answer.size());
    on_device.upload(request);
    answered.fill(0, answer.size());
    const double seconds = code_.divisible_launch(cuda_symbol(kernel) + "_judge", blocks, block,
                                                  {on_device.argument(), answered.argument()});
    answered.download(answer);
    return seconds;
  }

 private:
  static constexpr unsigned block = 128;

  /// Returns the seconds that a user's function took on the device, or else 0.
  double evaluate(const Kernel& kernel, std::size_t count, std::span<const std::byte> operands,
                  std::span<std::byte> results) {
    // A result that the kernel failed to write must not look like the last run's.
    constexpr unsigned char poison = 0xa5;
    const std::lock_guard lock(mutex_);
    operands_.upload(operands);
    results_.fill(poison, results.size());
    const auto start = [&](auto launch) {
      return (code_.*launch)(cuda_symbol(kernel), (count + block - 1) / block, block,
                             {&count, operands_.argument(), results_.argument()});
    };
    double seconds = 0;
    if (kernel.user && kernel.user->signature) {
      seconds = start(&GpuCode::timed_launch);
    } else {
      start(&GpuCode::launch);
    }
    results_.download(results);
    return seconds;
  }

  const Gpu* gpu_;
  GpuCode code_;
  std::string digest_;
  std::mutex mutex_;
  GpuBuffer operands_;
  GpuBuffer results_;
};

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
    return cuda_supports(lacks_fp8 ? 86 : capability_, kernel) &&
           (kernel.operation != "__tanhf" || nvrtc::release() >= std::pair(12, 8));
  }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const override {
    auto options = description_.flags;
    if (kernels.front().user) {
      std::ranges::move(options_for_user_code(kernels.front(), capability_, given_flags_),
                        std::back_inserter(options));
    }
    if (gpu_ != nullptr) {
      return std::make_unique<CudaModule>(*gpu_, nvrtc::compile(cuda_sources(kernels), options));
    }
    auto unjudged = kernels;
    std::ranges::for_each(unjudged, [](Kernel& kernel) { kernel.judge = {}; });
    return load_ptx(
        nvrtc::compile(cuda_sources(unjudged), options, product()), kernels,
        cuda_settings(options).fuses ? ptx::Contraction::as_ptxas : ptx::Contraction::none,
        description_.evidence == Evidence::hardware && is_verified_mode(given_flags_)
            ? ptx::Doubts::left_out
            : ptx::Doubts::marked);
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
