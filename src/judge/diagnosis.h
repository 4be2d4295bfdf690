#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "src/judge/batch.h"
#include "src/judge/switches.h"

namespace ulpscope {

/// A target as the judge knows it, with the experiments that it can run on the same cases.
/// `rerun_with` gives nothing if the control cannot be built or run.
struct JudgedTarget {
  const Documentation* documentation;
  Traits traits{};
  bool has_exception_flags = false;
  std::function<std::optional<BitArray>(const FlagChange& change)> rerun_with{};
  const Operation* substitute = nullptr;   // An intrinsic seen to run in the function's place.
  std::vector<std::string> vector_math{};  // As `Module` gives it.
  bool detects_tininess_early = false;     // Before rounding, as AArch64 does.
  int capability = 0;                      // Of a real NVIDIA GPU: 90 for 9.0.
};

struct Explanation {
  std::size_t index;  // In the batch.
  Causes causes;
  Causes undocumented;
};

struct Diagnosis {
  std::vector<Explanation> explanations;
  bool was_substituted = false;
};

/// Finds the causes of the wrong results at `indices`. A cause is shown, never assumed: replaying
/// it in the reference gives the target's bits, or turning it off in the target removes the
/// difference.
Diagnosis diagnose(const Batch& batch, const BitArray& results, std::vector<std::size_t> indices,
                   const JudgedTarget& target);

}  // namespace ulpscope
