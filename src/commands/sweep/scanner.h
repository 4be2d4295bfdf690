#pragma once

#include <functional>
#include <span>
#include <vector>

#include "src/commands/sweep/host_filter.h"
#include "src/commands/sweep/input_space.h"
#include "src/commands/sweep/swept_function.h"

namespace ulpscope::sweep {

/// Judges every input of some blocks on one target: through the filter and MPFR where the function
/// has a twin, and through MPFR alone where it has none.
class Scanner {
 public:
  /// Chooses cases by their place in the block, and by a verdict whose errors are upper bounds.
  using Wanted = std::function<bool(std::size_t, const filter::Verdict&)>;

  Scanner(SweptFunction& swept, const InputSpace& space, const Twin* twin, std::uint64_t seed);

  SweptFunction& swept() const { return *swept_; }
  const InputSpace& space() const { return *space_; }
  bool uses_filter() const { return twin_ != nullptr; }
  bool filters_on_device() const { return uses_filter() && swept_->module().has_judges(); }

  /// Fills `summaries` for the blocks from `first` up. Returns the seconds that a GPU's kernels
  /// took.
  double scan(std::size_t first, std::span<filter::BlockSummary> summaries, unsigned threads) const;

  /// The cases of a block that may be wanted, each judged by MPFR, or nothing if there are more
  /// than `most`.
  std::optional<std::vector<Judged>> select(std::size_t block, const Wanted& is_wanted,
                                            std::size_t most) const;

  BitArray results(std::size_t block) const;
  Bits result(std::uint32_t input) const;

 private:
  void scan_on_host(std::size_t first, std::span<filter::BlockSummary> summaries) const;
  double scan_on_device(std::size_t first, std::span<filter::BlockSummary> summaries,
                        unsigned threads) const;
  filter::BlockSummary scan_by_mpfr(std::size_t block) const;
  filter::Verdict settled(const Undecided& undecided) const;

  SweptFunction* swept_;
  const InputSpace* space_;
  const Twin* twin_;
  filter::SweepRequest request_{};
};

/// `run_in_parallel` for work that is of no use in part: it throws `Interrupted` after Ctrl-C.
void run_all(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task);

/// Whether the step from `previous` to `got` goes against the function's `direction`.
bool steps_wrong_way(const Format& format, Bits previous, Bits got, int direction);

}  // namespace ulpscope::sweep
