#include "src/commands/audit/builds/target_library.h"

#include <algorithm>
#include <set>

#include "src/judge/bounds.h"
#include "src/targets/operation_build.h"

namespace ulpscope::audit {
namespace {

std::set<std::string> operations_called_by(const ir::Program& program, bool on_cpu) {
  std::set<std::string> names{"div", "sqrt"};
  for (const auto& function : program.functions) {
    for (const auto& instruction : function.instructions) {
      const Operation* operation = instruction.operation;
      if (operation != nullptr &&
          (is_approximated(operation->family) || operation->name == "sqrt")) {
        const auto& name = (on_cpu ? ordinary_form(*operation) : *operation).name;
        names.insert(name == "sqrt" ? "rsqrt" : name);
      }
    }
  }
  for (const auto& name : on_cpu ? std::set<std::string>{} : std::set(names)) {
    if (const Operation* fast = fast_substitute({find_operation(name), &f32})) {
      names.emplace(fast->name);
    }
  }
  return names;
}

}  // namespace

TargetLibrary::TargetLibrary(const TargetBuild& like, const ir::Program& program)
    : build_(like.recipe(), Canary::in_none, [&] {
        // The kernels' own loops must not call vector routines where the user's code does not.
        return like.recipe().is_cpu() ? like.target()->with_flags({"-fno-tree-vectorize"})
                                      : like.target();
      }) {
  try {
    for (const auto& name : operations_called_by(program, like.recipe().is_cpu())) {
      for (const Format* format : {&f32, &f64, &f80}) {
        if (const auto kernel = kernel_for({find_operation(name), format});
            build_.target()->supports(kernel)) {
          build_.add_kernel(kernel);
          subjects_.emplace(find_operation(name), format);
        }
      }
    }
    module_ = &build_.module();
  } catch (const Error&) {
    module_ = nullptr;  // The program's calls then stay unexplained.
  }
}

std::optional<Real> TargetLibrary::result_of(const Operation& operation, const Format& format,
                                             std::span<const Real> operands) {
  const bool on_cpu = build_.recipe().is_cpu();
  if (on_cpu && &ordinary_form(operation) != &operation) {
    return result_of(ordinary_form(operation), format, operands);
  }
  if (on_cpu && operation.name == "rsqrt" && !subjects_.contains({&operation, &format})) {
    const auto root = result_of(*find_operation("sqrt"), format, operands);
    return root ? result_of(*find_operation("div"), format, std::array{from_double(1), *root})
                : root;
  }
  const auto kernel = kernel_for({&operation, &format});
  if (module_ == nullptr || !subjects_.contains({&operation, &format})) {
    return std::nullopt;
  }
  std::vector<Bits> bits;
  std::ranges::transform(operands, std::back_inserter(bits),
                         [&](const Real& one) { return encode(format, one); });
  const std::lock_guard lock(mutex_);
  const auto [known, is_new] = results_.try_emplace({&operation, &format, bits});
  if (is_new) {
    Cases one(format, bits.size(), 1);
    one.set(0, bits);
    known->second = module_->run(kernel, one, false).results[0];
  }
  return decode(format, known->second);
}

}  // namespace ulpscope::audit
