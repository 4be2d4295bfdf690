#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "device/signature.h"

namespace ulpscope {

struct DeclaredParameter {
  Parameter parameter;
  /// For a pointer, the factors of its length, which are numbers and parameters' names. None if the
  /// source does not say, and the function uses more than elements at fixed places.
  std::vector<std::string> length{};
};

struct CDeclaration {
  std::string callee;  // How to name the function from outside every namespace.
  std::vector<DeclaredParameter> parameters;  // The return value comes first, unless it is void.
};

/// Finds in preprocessed source the function that `wanted` names: "f", "space::f", "f<float>", or
/// "f(float, int)" among overloads. Throws if it is not there, or has a type that cannot be passed.
CDeclaration read_declaration(std::string_view source, std::string_view wanted);

}  // namespace ulpscope
