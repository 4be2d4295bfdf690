#pragma once

#include "src/commands/audit/builds/build.h"
#include "vectors/sampler.h"

namespace ulpscope::audit {

enum class Style : std::uint8_t {
  ordinary,    // Independent values across the range, or between 0.001 and 1000 in magnitude.
  structured,  // Whole numbers, short decimals, the source's constants, and values related to
               // others.
  extreme,     // Those with special values and the whole exponent range.
};

/// Point `index` of a stream depends on nothing else. One that the precondition keeps refusing is
/// left out.
Points draw_points(const InputDomain& domain, Style style, std::uint64_t seed, std::uint64_t first,
                   std::size_t count);

/// A third of each style.
Points draw_mixed(const InputDomain& domain, std::uint64_t seed, std::size_t count);

/// Adds a point a little way from `point`, if the domain admits the one drawn.
void add_neighbour(Points& points, const InputDomain& domain, WordSpan point, Random& random);

}  // namespace ulpscope::audit
