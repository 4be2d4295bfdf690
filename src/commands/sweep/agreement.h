#pragma once

#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/scanner.h"

namespace ulpscope::sweep {

/// Compares two targets' results at every input. On one GPU, none of them reaches the host.
class ResultComparer {
 public:
  ResultComparer(const Scanner& first, const Scanner& second) : first_(&first), second_(&second) {}

  /// The kernel that a GPU needs for it, if the subject's formats allow one.
  static std::optional<DeviceJudge> device_judge(const Subject& subject);

  /// Adds the blocks from `first_block` up to `total`, given each target's summaries of them.
  /// Returns the seconds that a GPU's kernels took.
  double compare(std::size_t first_block, std::span<const filter::BlockSummary> ours,
                 std::span<const filter::BlockSummary> theirs, Disagreement& total);

 private:
  bool is_on_device() const;
  double compare_runs(std::span<const filter::ComparedRun> runs, Disagreement& total);
  double on_device(std::span<const filter::ComparedRun> runs,
                   std::span<filter::Difference> differences);
  filter::Difference on_host(const filter::ComparedRun& run) const;

  const Scanner* first_;
  const Scanner* second_;
  std::unique_ptr<DeviceMemory> stored_;
};

}  // namespace ulpscope::sweep
