#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

// What a record says of the machine and of each target that ran.

struct Compiler {
  std::string target;
  std::string origin;
  std::string device;
  std::string capability;
  std::string driver;
  std::string version;
  std::vector<std::string> command;
  std::vector<std::string> canary;
  std::vector<std::string> vector_math;
  std::optional<std::string> evidence{};
  std::optional<std::string> tininess{};  // "before-rounding" or "after-rounding".
  std::optional<std::string> libm{};      // Of a CPU's target.
};

struct Environment {
  std::string ulpscope;
  std::string reference;
  std::string cpu;
  std::vector<std::string> cpu_features;
  std::string libm;
  std::optional<std::string> gpu;
  std::optional<std::string> capability;
  std::optional<std::string> driver;
  std::optional<std::string> toolkit;
  std::uint64_t seed = 0;
  std::vector<Compiler> compilers;

  /// Null unless that target ran.
  const Compiler* compiler_for(std::string_view target) const {
    for (const Compiler& compiler : compilers) {
      if (compiler.target == target) {
        return &compiler;
      }
    }
    return nullptr;
  }
};

}  // namespace ulpscope
