#pragma once

#include <map>

#include "device/host/host_executable.h"
#include "device/target.h"
#include "src/judge/flag_change.h"

namespace ulpscope {

/// How to open a target: one that -t spells out, or one that ulpscope.toml names.
struct TargetRecipe {
  TargetSpec spec;                      // Its text is the target's name.
  std::vector<std::string> compiler{};  // Empty unless the code runs on a CPU.
  Launcher launcher{};

  bool is_cpu() const { return !compiler.empty(); }

  /// Throws `Error`, saying what is missing, if it cannot run here.
  std::unique_ptr<Target> open() const;

  /// With its modes spelt out as the flags of `toolchain`, and those changed.
  TargetRecipe changed(Toolchain toolchain, const FlagChange& change) const;

  /// Its -D, -U and -I options, which decide what source it compiles.
  std::vector<std::string> macros() const;
};

using NamedRecipes = std::map<std::string, TargetRecipe>;

/// Throws for a target that could run nowhere.
TargetRecipe recipe_for(const std::string& target, const NamedRecipes& named);

}  // namespace ulpscope
