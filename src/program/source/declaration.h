#pragma once

#include <set>
#include <string>
#include <vector>

#include "device/host/compiler.h"
#include "device/signature.h"
#include "src/program/source/file_line.h"

namespace ulpscope {

struct DeclaredParameter {
  Parameter parameter;
  /// For an array, the factors of its length, which are numbers and parameters' names. A pointer
  /// has none until the user or an experiment says.
  std::vector<std::string> length{};
  std::size_t bytes = 0;        // Of one element.
  std::vector<Bits> initial{};  // What a global holds when the program starts.
};

/// A global that may be written, or lead to what may be, and whose numbers cannot be compared.
struct OpaqueGlobal {
  std::string name;
  FileLine place;

  friend bool operator==(const OpaqueGlobal&, const OpaqueGlobal&) = default;
};

struct CDeclaration {
  std::string callee;  // How to name the function from outside every namespace.
  /// The return value comes first, unless it is void. Last come the globals that are not const and
  /// that the function, or any that it calls, refers to.
  std::vector<DeclaredParameter> parameters{};
  FileLine place{};
  std::vector<OpaqueGlobal> opaque_globals{};
  std::set<std::string> symbols{};         // Of the functions that it can call, and its own.
  std::set<std::string> function_names{};  // The same, as the source calls them.
  bool has_global_pointer = false;
  bool file_prints = false;  // Whether any code in its file does.
  bool has_statics = false;  // Variables inside functions that outlast a call, and can change.

  /// Such as "float f(float*, int)", followed by the globals.
  std::string text() const;
};

/// Has `compiler` describe the function that `user.name` names: "f", "space::f", "f<float>", or
/// "f(float, int)" among overloads. Throws if it is not there, or has a type that cannot be passed.
CDeclaration read_declaration(const UserFunction& user, const HostCompiler& compiler);

/// What `compiler` writes for the user's source, followed by `more`, given the flags of `stage`.
std::string translate_with(const HostCompiler& compiler, UserFunction user, const std::string& more,
                           std::vector<std::string> stage);

/// The flags under which every function and line stays as it is written.
std::vector<std::string> unoptimised(const HostCompiler& compiler);

}  // namespace ulpscope
