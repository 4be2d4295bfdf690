#pragma once

#include <optional>
#include <string>

#include "device/kernel.h"

// Takes from a user's file what a function needs. A program's main, its kernels and their launches
// would build on one kind of target only.
namespace ulpscope {

/// The source with the functions that `user.name` cannot reach blanked out, so that every line
/// keeps its number. `annotation` is put before each function that it calls and that has none of
/// CUDA's.
std::string reachable_part(const UserFunction& user, std::string_view annotation = "");

/// The source with the user's own headers in the place of the lines that include them, and then the
/// other files. With `keeps_lines`, a compiler still knows each line by its own file and number.
std::string with_headers(const UserFunction& user, bool keeps_lines = false);

/// Gives the next line that number in that file, which it names by its whole path.
std::string line_directive(const std::string& file, std::size_t line);

/// Defines ulpscope_pick, which takes of a name's overloads the one with these types, such as
/// "(float, int)".
std::string pointer_picker(const std::string& types);

/// The source with every function's body emptied. A CPU's compiler then accepts the declarations of
/// code that only a GPU's compiler can build.
std::string without_bodies(const std::string& source);

/// What must stand before `name` to reach a template so named, such as "space::" or "". Empty if
/// the source defines no such template.
std::optional<std::string> template_scope(const std::string& source, const std::string& name);

/// "f" of "space::f<float>".
std::string unqualified(std::string_view name);

}  // namespace ulpscope
