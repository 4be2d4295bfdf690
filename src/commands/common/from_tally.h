#pragma once

#include "src/commands/common/result.h"
#include "src/judge/documentation.h"
#include "src/judge/tally.h"

namespace ulpscope {

// Turns what the judge and the studies have counted into the parts of a record.

Witness witness_of(const Subject& subject, const Example& example, bool with_flags = false);

/// The counts, measures and deviations of `tally`, in a result that lacks only whose it is.
Result result_of(const Subject& subject, const Tally& tally, const Documentation& documentation);

/// A deviation with one variant. An empty `source` means that nothing documents it.
Deviation deviation_of(Cause cause, std::uint64_t count, const std::string& source,
                       const Witness& witness);

std::string digest_text(std::uint64_t digest);

}  // namespace ulpscope
