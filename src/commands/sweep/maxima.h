#pragma once

#include <optional>

#include "src/commands/sweep/scanner.h"

namespace ulpscope::sweep {

enum class ErrorMeasure : std::uint8_t { normal_ulp, subnormal_ulp, absolute, relative };

/// 0 where the measure does not apply to the case.
double error_in(const filter::Verdict& verdict, ErrorMeasure measure);

/// No case of the block has a larger error.
double error_bound(const filter::BlockSummary& summary, ErrorMeasure measure);

struct SettledMaximum {
  std::optional<Judged> worst;
  double value = 0;
  std::optional<double> at_most;  // Set if candidates were left untried.
};

/// Branch and bound: goes back to the blocks whose bounds could beat the worst case so far, highest
/// first, and has MPFR judge each input in them that could.
SettledMaximum settle_maximum(const Scanner& scanner,
                              std::span<const filter::BlockSummary> summaries,
                              ErrorMeasure measure);

/// The input at which a block's bound in ULPs was reached.
Input worst_input(const InputRun& block, filter::Wide key);

}  // namespace ulpscope::sweep
