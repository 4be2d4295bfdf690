#pragma once

#include <map>
#include <set>

#include "src/commands/audit/builds/audited_function.h"
#include "src/targets/recipe.h"

// Macros make one file into several sources. This finds the one that a target compiles.
namespace ulpscope::audit {

/// The macros that a target's flags define, and those of its compiler's own that the user's source
/// tests. The options -I and -U are entered under their own spelling, since they too pick lines.
using MacroValues = std::map<std::string, std::string>;

/// Asks the target's own compiler.
MacroValues macros_of(const AuditedFunction& function, const TargetRecipe& recipe,
                      const TargetDescription& description);

/// The names whose values differ, or that only one side has.
std::set<std::string> differing_macros(const MacroValues& first, const MacroValues& second);

/// Reads the function's program again under those macros. It is left with none if clang cannot
/// compile the lines that they select.
void read_program_under(AuditedFunction& function, const MacroValues& macros);

/// The same for a target's macros, if the source tests any that a compiler defines.
void follow_macros_of(AuditedFunction& function, const TargetRecipe& recipe);

}  // namespace ulpscope::audit
