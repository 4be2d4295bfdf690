#pragma once

#include "src/commands/audit/builds/build.h"

// Among many independent values, one is nearly always negative or large, and the result is then NaN
// or 0 on every build. Real data is rarely like that.
namespace ulpscope::audit {

/// Points whose numbers are all of one sort: small, positive, near 1, adding up to 1, ascending, or
/// a positive definite matrix. None if the function takes only a few numbers.
Points draw_realistic_points(const InputDomain& domain, std::uint64_t seed, std::size_t count);

/// Whether over 99% of inputs of all sorts give nothing but NaN, infinity or, with no range, zero.
bool gives_only_trivial_results(const AuditedFunction& function, Build& build, double patience,
                                std::uint64_t seed, std::size_t count);

}  // namespace ulpscope::audit
