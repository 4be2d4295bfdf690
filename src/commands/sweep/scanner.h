#pragma once

#include <functional>
#include <span>
#include <vector>

#include "src/commands/sweep/filter.h"
#include "src/commands/sweep/swept_function.h"

namespace ulpscope::sweep {

struct ScannedRun;

/// Judges every input of some blocks on one target: through a filter and MPFR, or MPFR alone.
class Scanner {
 public:
  struct Scanned {
    std::size_t blocks = 0;
    double gpu_seconds = 0;  // In kernels.
  };

  /// `threads` is as for `run_in_parallel`.
  Scanner(SweptFunction& swept, const InputSpace& space, Filter filter, std::uint64_t seed,
          unsigned threads);

  SweptFunction& swept() const { return *swept_; }
  const InputSpace& space() const { return *space_; }
  const Filter& filter() const { return filter_; }
  std::uint64_t seed() const { return request_.seed; }
  unsigned threads() const { return threads_; }
  bool uses_filter() const { return static_cast<bool>(filter_); }
  bool filters_on_device() const { return uses_filter() && swept_->module().has_judges(); }

  /// Fills some of the first `summaries`, for the blocks from `first` up, and always one. It stops
  /// early where MPFR has much to do, so that the caller can show and save its progress.
  Scanned scan(std::size_t first, std::span<filter::BlockSummary> summaries) const;

  /// Any run of the inputs, in blocks of at most 2^16.
  std::unique_ptr<const ScannedRun> scan_run(InputRun run, const Filter& filter) const;

  // The rest are for blocks that are not large.

  /// The cases of a block that may be wanted, each judged by MPFR, or nothing if there are more
  /// than `most`.
  std::optional<std::vector<Judged>> select(std::size_t block, const Wanted& is_wanted,
                                            std::size_t most) const;

  BitArray results(InputRun run) const;
  BitArray results(std::size_t block) const { return results(space_->blocks()[block]); }
  Bits result(Input input) const;

 private:
  Scanned scan_on_device(std::size_t first, std::span<filter::BlockSummary> summaries) const;
  std::size_t scan_small_blocks(std::size_t first, std::span<filter::BlockSummary> summaries) const;
  void scan_large_blocks(std::size_t first, std::span<filter::BlockSummary> summaries) const;
  void scan_consecutive(std::size_t first, std::span<filter::BlockSummary> summaries) const;
  /// `continues` says that the input before the run is also swept.
  filter::BlockSummary summary_of(InputRun run, bool continues) const;
  filter::BlockSummary filtered(InputRun run, std::span<const std::byte> results,
                                Bits previous) const;
  filter::BlockSummary by_mpfr(InputRun run, const BitArray& got, Bits previous) const;
  filter::Verdict settled(const filter::Undecided& undecided) const;
  /// The CPU's Bessel functions are better than a GPU's, and a thousand times as fast as MPFR's.
  filter::Verdict settled_after_gpu(const filter::Undecided& undecided) const;
  bool takes_consecutive_words() const;

  SweptFunction* swept_;
  const InputSpace* space_;
  Filter filter_;
  unsigned threads_;
  filter::SweepRequest request_{};
};

struct ScannedRun {
  ScannedRun(const Scanner& whole, InputRun run, const Filter& filter)
      : space(whole.space().within(run)),
        scanner(whole.swept(), space, filter, whole.seed(), whole.threads()),
        summaries(space.blocks().size()) {}
  ScannedRun(const ScannedRun&) = delete;
  ScannedRun& operator=(const ScannedRun&) = delete;

  filter::BlockSummary total() const;

  InputSpace space;
  Scanner scanner;
  std::vector<filter::BlockSummary> summaries;
};

/// `run_in_parallel` for work that is of no use in part: it throws `Interrupted` after Ctrl-C.
void run_all(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task);

/// Whether the step from `previous` to `got` goes against the function's `direction`.
bool steps_wrong_way(const Format& format, Bits previous, Bits got, int direction);

}  // namespace ulpscope::sweep
