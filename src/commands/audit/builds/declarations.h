#pragma once

#include <map>

#include "src/program/source/declaration.h"
#include "src/targets/recipe.h"

namespace ulpscope::audit {

/// The compiler of a CPU's target, with its flags.
HostCompiler compiler_of(const TargetRecipe& recipe);

/// The target itself if it is a CPU, and otherwise this CPU with the target's macros.
TargetRecipe cpu_in_place_of(const TargetRecipe& recipe);

/// A function as the targets' compilers see it.
struct Declarations {
  CDeclaration first;  // That of the first target for which a CPU can compile it.
  std::size_t first_target = 0;
  /// Why no CPU can build the function's body; empty if one can.
  std::string why_not_on_cpu{};
  /// For each target whose function has other types than the first, why it cannot be compared.
  std::map<std::string, std::string> obstacles{};
};

/// Throws as `read_declaration` does if no target yields a declaration.
Declarations read_declarations(const UserFunction& user, const std::vector<TargetRecipe>& targets,
                               unsigned threads);

}  // namespace ulpscope::audit
