#pragma once

#include "reference/operation.h"
#include "src/commands/atlas/record.h"

namespace ulpscope::atlas {

inline constexpr double default_atlas_seconds = 5;
inline constexpr const char* atlas_parts =
    "operations tensor-cores sweeps divisions searches capabilities";
/// On CUDA, fma and no-fma have the flags of default and strict.
inline constexpr const char* atlas_modes = "default strict ftz approx-div fast-math tf32 fp16 bf16";

/// A request with its defaults filled in, which depend on what the platform has.
struct AtlasPlan {
  std::string platform;
  std::vector<std::string> parts;
  std::vector<std::string> modes;
  std::vector<const Operation*> operations;

  bool has(const std::string& part) const;
  bool has_mode(const std::string& mode) const;
  std::string target(const std::string& mode) const;
  bool narrows_operands(const std::string& mode) const;
};

/// Throws for an unknown name, and for a platform that cannot run here.
AtlasPlan plan_atlas(const Request& request, bool has_baseline);

}  // namespace ulpscope::atlas
