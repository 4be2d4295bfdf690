#pragma once

#include "device/model/datapath.h"
#include "src/commands/common/study.h"

namespace ulpscope::check {

struct Characterisation {
  std::vector<Probe> probes;
  /// What the probes add up to. Empty if they saw something that the model cannot express.
  std::optional<Datapath> path;
};

/// Derives how `unit` computes from chosen dot products, knowing nothing of it but its formats.
Characterisation characterise(const MmaForm& form, const MmaUnit& unit);

}  // namespace ulpscope::check
