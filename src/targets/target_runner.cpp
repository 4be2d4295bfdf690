#include "src/targets/target_runner.h"

#include <algorithm>

#include "src/judge/bounds.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/generator.h"

namespace ulpscope {
namespace {

/// Few enough modules to share each compiler start, small enough that a control is quick to build.
std::string module_for(const Subject& subject) {
  const Family family = subject.operation->family;
  if (is_approximated(family)) {
    return "library " + std::string(subject.format->name);
  }
  return family == Family::conversion ? "conversions" : "arithmetic";
}

/// On a GPU, the canary's flushing is that of binary32, and its contraction that of the ordinary
/// units.
Traits traits_reaching(const Subject& subject, Traits seen, Toolchain toolchain) {
  if (toolchain != Toolchain::nvrtc) {
    return seen;
  }
  if (*subject.format == f64 && subject.result_format() != f32) {
    return seen - Traits{Trait::flushing};
  }
  const bool on_tensor_cores =
      subject.operation->family == Family::matrix &&
      !(seen & Traits{Trait::tf32_operands, Trait::f16_operands, Trait::bf16_operands}).empty();
  return on_tensor_cores ? seen - Traits{Trait::contraction} : seen;
}

}  // namespace

bool depends_on_rounding(const Operation& operation, const Format& format) {
  const Format* result = operation.result;
  if (!operation.follows_rounding || result == &boolean) {
    return false;
  }
  return result == nullptr || result->is_integer() || result->precision < format.precision ||
         result->max_exponent < format.max_exponent || result->min_exponent > format.min_exponent;
}

Kernel kernel_for(const Subject& subject) {
  const Operation& operation = *subject.operation;
  return {operation.name,
          subject.format,
          &subject.result_format(),
          operation.arity,
          depends_on_rounding(operation, *subject.format) ? subject.rounding : Rounding::nearest,
          operation.provider == Provider::operators   ? Kernel::Needs::operators
          : operation.provider == Provider::c_library ? Kernel::Needs::c_library
                                                      : Kernel::Needs::cuda_library};
}

TargetRunner::TargetRunner(TargetSpec spec, std::shared_ptr<const Target> target)
    : spec_(std::move(spec)), target_(std::move(target)), documentation_(target_->description()) {}

void TargetRunner::add(const Subject& subject, const Kernel& kernel) {
  auto& kernels = kernels_[module_for(subject)];
  kernels.push_back(kernel);
  user_functions_[subject.operation] = kernel.user;
  const Subject substitute{fast_substitute(subject), subject.format, subject.rounding};
  if (substitute.operation != nullptr && supports(substitute)) {
    kernels.push_back(kernel_for(substitute));
  }
}

std::vector<std::string> TargetRunner::module_names() const {
  std::vector<std::string> names;
  for (const auto& [name, kernels] : kernels_) {
    names.push_back(name);
  }
  return names;
}

const VerifiedModule& TargetRunner::module(const std::string& name,
                                           const std::vector<std::string>& flags) {
  std::unique_lock lock(mutex_);
  Build& build = builds_[{name, flags}];
  lock.unlock();

  const std::lock_guard building(build.mutex);
  if (!build.verified.module && build.failure.empty()) {
    try {
      const auto control = flags.empty() ? nullptr : target_->with_flags(flags);
      build.verified = compile_and_verify(control ? *control : *target_, kernels_.at(name));
    } catch (const Error& error) {
      build.failure = error.what();
    }
  }
  if (!build.failure.empty()) {
    throw Error("{}", build.failure);
  }
  return build.verified;
}

const VerifiedModule& TargetRunner::module_of(const Subject& subject) {
  return module(module_for(subject));
}

Traits TargetRunner::traits_for(const Subject& subject) {
  const auto seen = traits_reaching(subject, module_of(subject).traits, description().toolchain);
  // The canary's contraction is binary64's, which is fused even where binary32's is truncated.
  return documentation_.source_for(Cause::truncated_product, subject).empty()
             ? seen
             : seen - Traits{Trait::contraction};
}

Kernel TargetRunner::kernel_of(const Subject& subject) const {
  auto kernel = kernel_for(subject);
  if (const auto found = user_functions_.find(subject.operation); found != user_functions_.end()) {
    kernel.user = found->second;
  }
  return kernel;
}

KernelOutput TargetRunner::run(const Subject& subject, const Cases& cases, bool with_flags) {
  return module_of(subject).module->run(kernel_of(subject), cases, with_flags);
}

const Operation* TargetRunner::substitute_in(const Subject& subject) {
  const Subject substitute{fast_substitute(subject), subject.format, subject.rounding};
  if (substitute.operation == nullptr || !supports(substitute) ||
      documentation_.source_for(Cause::fast_function, subject).empty()) {
    return nullptr;
  }
  const std::pair key(subject.operation, subject.rounding);
  std::unique_lock lock(mutex_);
  if (!is_substituted_.contains(key)) {
    lock.unlock();
    const Generator generator(*subject.operation, *subject.format, 1, 1);
    const auto cases = generator.cases(0, std::min<std::uint64_t>(generator.size(), max_batch));
    const bool is_same =
        run(subject, cases, false).results == run(substitute, cases, false).results;
    lock.lock();
    is_substituted_[key] = is_same;
  }
  return is_substituted_[key] ? substitute.operation : nullptr;
}

JudgedTarget TargetRunner::for_judging(const Batch& batch) {
  const auto name = module_for(batch.subject);
  const auto rerun_with =
      [this, name, &batch](const std::vector<std::string>& flags) -> std::optional<BitArray> {
    try {
      return module(name, flags).module->run(kernel_of(batch.subject), batch.cases, false).results;
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  Module& built = *module_of(batch.subject).module;
  const TargetDescription& target = description();
  const bool checks_flags =
      target.has_exception_flags && batch.subject.operation->checked_flags != 0;
  const bool is_gpu = target.toolchain == Toolchain::nvrtc && target.origin == Origin::measured;
  return {&documentation_,
          traits_for(batch.subject),
          target.has_exception_flags,
          rerun_with,
          substitute_in(batch.subject),
          built.vector_math(),
          checks_flags && detects_tininess_before_rounding(built),
          is_gpu ? std::stoi(join(split(target.capability, "."), "")) : 0};
}

}  // namespace ulpscope
