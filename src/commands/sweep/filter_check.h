#pragma once

#include <stdexcept>

#include "src/commands/sweep/scanner.h"

namespace ulpscope::sweep {

/// The filter cannot be trusted on this machine. It is no `Error`, which would blame the target.
class FilterFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Has MPFR check the filter at inputs drawn from all over the blocks. Returns how many. Throws
/// `FilterFailure` if an estimate is further off than its stated bound, or a verdict is wrong.
std::uint64_t check_filter(const Scanner& scanner, std::span<const filter::BlockSummary> summaries);

/// A large block again, in small ones. Throws `FilterFailure` unless they add up to its summary.
std::unique_ptr<const ScannedRun> parts_of(const Scanner& scanner,
                                           std::span<const filter::BlockSummary> summaries,
                                           std::size_t block);

}  // namespace ulpscope::sweep
