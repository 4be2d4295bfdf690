#pragma once

#include <functional>

#include "src/commands/bisect/code/assembly.h"

namespace ulpscope::bisect {

/// One source as two builds compile it, from which objects are made that have some functions of the
/// second build and all others of the first.
struct FunctionMixer {
  struct Function {
    FunctionInSource source;
    std::set<std::string> symbols{};  // With the compiler's copies.
  };

  std::vector<Function> functions;  // Those that may differ.
  /// The object's bytes. Any thread may call it.
  std::function<std::string(const std::set<std::string>& from_second)> object_with;

  void add(const std::string& symbol, const FunctionInSource& source);
};

/// Both versions of each function go into the object, and the one that is not wanted is made weak.
/// Static variables are shared in the same way. So the functions must keep to the usual calling
/// convention, and know nothing of each other. Throws if the variables cannot be matched.
FunctionMixer assembly_mixer(const std::array<std::string, 2>& assemblies,
                             const std::array<Words, 2>& compilers, Language language);

/// The kernels and device functions that both have in other forms.
std::set<std::string> differing_in_ptx(const std::string& first, const std::string& second);

/// `first`, with those of `second` and whatever else they may need.
std::string mixed_ptx(const std::string& first, const std::string& second,
                      const std::set<std::string>& from_second);

}  // namespace ulpscope::bisect
