#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a kernel's symbol and the user say of its parameters. The injected library has this too, so
// it uses only the standard library.
namespace ulpscope::trace {

/// The symbol itself if it is not one of C++.
std::string demangled(const std::string& symbol);

/// Without its result and its parameters.
std::string name_in(const std::string& signature);

struct ParameterType {
  /// Of the number, or of the numbers pointed at, such as "f32". Empty if that is not known.
  std::string format;
  bool is_pointer = false;
  bool is_const = false;
};

/// What `--type [KERNEL[:N]=]FORMAT` says.
struct TypeRule {
  explicit TypeRule(std::string_view text);

  bool is_for(const std::string& signature) const {
    return signature.find(kernel) != std::string::npos;
  }

  std::string kernel;
  std::size_t parameter = 0;  // From 1. Without one, the rule is for those of unknown type.
  std::string format;
};

/// The types of a kernel's `count` parameters.
struct KernelTypes {
  KernelTypes(const std::string& signature, std::size_t count, const std::vector<TypeRule>& rules);

  /// Of the memory that the parameter, or a member of it, points at. Counts from 0.
  const std::string& pointed_at(std::size_t parameter) const { return pointed_at_[parameter]; }

  std::vector<ParameterType> declared;

 private:
  std::vector<std::string> pointed_at_;
};

struct FloatLayout {
  unsigned char bytes;
  unsigned char exponent_bits;
};

/// For f16, bf16, f32 and f64.
std::optional<FloatLayout> float_layout(std::string_view format);

}  // namespace ulpscope::trace
