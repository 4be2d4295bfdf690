#pragma once

#include "src/commands/sweep/sweep.h"

namespace ulpscope::sweep {

struct SweepSetup;

struct NamedRecord {
  std::string name;  // For messages.
  Record record;
};

/// The outcome that the sweep has when it is not divided. Throws, naming them, if shards are
/// missing, repeated, unfinished, damaged or of different sweeps.
///
/// The maxima of a function that was cut into stripes are settled on its targets, which are built
/// here unless they come in `setup`.
Record merge_shards(std::vector<NamedRecord> shards, unsigned threads, Progress& progress,
                    const SweepSetup* setup = nullptr);

}  // namespace ulpscope::sweep
