#pragma once

#include <stdexcept>

#include "src/commands/sweep/scanner.h"

namespace ulpscope::sweep {

/// The filter cannot be trusted on this machine. It is no `Error`, which would blame the target.
class FilterFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Has MPFR check the filter's estimate at inputs drawn from all over the blocks. Returns how many.
/// Throws `FilterFailure` if one is further off than its stated bound.
std::uint64_t check_filter(const Scanner& scanner, std::span<const filter::BlockSummary> summaries);

}  // namespace ulpscope::sweep
