#include "src/targets/operation_build.h"

#include <algorithm>

#include "device/canary.h"
#include "src/judge/bounds.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/generator.h"

namespace ulpscope {
namespace {

/// Few enough groups to share each compiler start, small enough that a control is quick to build.
std::string group_for(const Subject& subject) {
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

Kernel::Needs needs_of(Provider provider) {
  if (provider == Provider::operators) {
    return Kernel::Needs::operators;
  }
  return provider == Provider::c_library ? Kernel::Needs::c_library : Kernel::Needs::cuda_library;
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
          needs_of(operation.provider)};
}

OperationBuild::OperationBuild(const TargetRecipe& recipe,
                               const std::shared_ptr<const Target>& opened)
    : TargetBuild(recipe, Canary::in_all, opened ? Opener([&] { return opened; }) : Opener()) {
  target();
}

void OperationBuild::add(const Subject& subject, const Kernel& kernel) {
  add_kernel(kernel, group_for(subject));
  user_functions_[subject.operation] = kernel.user;
  const Subject substitute{fast_substitute(subject), subject.format, subject.rounding};
  if (substitute.operation != nullptr && supports(substitute)) {
    add_kernel(kernel_for(substitute), group_for(subject));
  }
}

Module& OperationBuild::module_of(const Subject& subject, const FlagChange& change) {
  return control(change).module(group_for(subject));
}

Traits OperationBuild::traits_for(const Subject& subject) {
  module_of(subject);  // A module that failed has no traits, which must not be taken for IEEE 754.
  const auto seen = traits_reaching(subject, traits(group_for(subject)), description().toolchain);
  // The canary's contraction is binary64's, which is fused even where binary32's is truncated.
  return documentation().source_for(Cause::truncated_product, subject).empty()
             ? seen
             : seen - Traits{Trait::contraction};
}

Kernel OperationBuild::kernel_of(const Subject& subject) const {
  auto kernel = kernel_for(subject);
  if (const auto found = user_functions_.find(subject.operation); found != user_functions_.end()) {
    kernel.user = found->second;
  }
  return kernel;
}

KernelOutput OperationBuild::run(const Subject& subject, const Cases& cases, bool with_flags) {
  return module_of(subject).run(kernel_of(subject), cases, with_flags);
}

const Operation* OperationBuild::substitute_in(const Subject& subject) {
  const Subject substitute{fast_substitute(subject), subject.format, subject.rounding};
  if (substitute.operation == nullptr || !supports(substitute) ||
      documentation().source_for(Cause::fast_function, subject).empty()) {
    return nullptr;
  }
  const std::pair key(subject.operation, subject.rounding);
  std::unique_lock lock(substitutes_mutex_);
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

JudgedTarget OperationBuild::for_judging(const Batch& batch) {
  const auto rerun_with = [this, &batch](const FlagChange& change) -> std::optional<BitArray> {
    try {
      return module_of(batch.subject, change)
          .run(kernel_of(batch.subject), batch.cases, false)
          .results;
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  Module& built = module_of(batch.subject);
  const TargetDescription& target = description();
  const bool checks_flags =
      target.has_exception_flags && batch.subject.operation->checked_flags != 0;
  const bool is_gpu = target.toolchain == Toolchain::nvrtc && target.origin == Origin::measured;
  return {&documentation(),
          traits_for(batch.subject),
          target.has_exception_flags,
          rerun_with,
          substitute_in(batch.subject),
          built.vector_math(),
          checks_flags && detects_tininess_before_rounding(built),
          is_gpu ? std::stoi(join(split(target.capability, "."), "")) : 0};
}

}  // namespace ulpscope
