#pragma once

#include <set>

#include "src/commands/trace/record/record.h"
#include "src/commands/trace/recording.h"

namespace ulpscope::trace {

/// What a run showed in which kernels were launched again.
struct Relaunches {
  explicit Relaunches(const Recording& recording);

  std::uint64_t kernels = 0;                // That were launched again.
  std::map<std::size_t, Culprit> culprits;  // Each kernel once, by its first step that varied.
  std::set<std::uint64_t> steady;           // The `work` of the steps that gave one result.
  std::vector<std::string> missed;          // A sentence for each reason why some never were.
  std::optional<std::string> doubt;         // Of those whose memory varied beside other threads.
};

/// How often that step was launched, if that was several times with one result. Otherwise 0.
std::uint64_t equal_relaunches(const Recording& recording, const Step& step);

/// Whether it gave several results when it was launched again. Where other threads may have written
/// its memory meanwhile, that counts only if it has floating-point atomics to account for them.
bool has_varied(const Recording& recording, const Step& step);

}  // namespace ulpscope::trace
