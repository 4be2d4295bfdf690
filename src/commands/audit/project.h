#pragma once

#include "device/kernel.h"
#include "src/commands/audit/record/request.h"
#include "src/targets/recipe.h"

// The files of a request beside its first, and the flags with which its project builds them.
namespace ulpscope::audit {

inline constexpr const char* project_target = "project";

/// Whether it is an object or a library.
bool is_for_linker(const std::string& file);

/// Makes the request's file the one that defines its function. Throws `Error` for a file that audit
/// cannot take.
void put_defining_file_first(FunctionRequest& request);

/// The function `name` of `file`, with the request's other sources.
UserFunction function_in_project(const FunctionRequest& request, const std::string& file,
                                 const std::string& name);

/// Adds to the request the folders and macros that --compile-commands has for its file. Returns the
/// target that builds as the project does, unless that is with nvcc.
std::optional<TargetRecipe> apply_compile_commands(FunctionRequest& request);

}  // namespace ulpscope::audit
