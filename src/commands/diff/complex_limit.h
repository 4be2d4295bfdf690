#pragma once

#include "src/commands/diff/against_reference.h"

// numpy holds a complex number to `rtol` and `atol` as a whole, by its modulus. Every other limit
// takes the two parts one by one.
namespace ulpscope::diff {

/// Whether the complex element that has a part at `position` is within `limit`.
bool is_close_as_complex(const Streams& streams, const NumpyLimit& limit, std::uint64_t position);

/// Finds the differing parts of the elements that are beyond `limit`, unless `passes` accepts them.
Failures beyond_complex_limit(const Streams& streams, const Scan& scan, const NumpyLimit& limit,
                              const std::function<bool(const ValuePair&)>& passes,
                              unsigned threads);

}  // namespace ulpscope::diff
