#pragma once

#include "device/mma_unit.h"
#include "device/target.h"

namespace ulpscope {

/// A target with tensor cores, real or modelled.
struct MmaMachine {
  TargetDescription description;
  int capability = 0;
  std::vector<MmaForm> forms{};
  std::function<MmaUnit(const MmaForm&)> open{};
};

MmaMachine modelled_machine(int capability);

/// Throws if there is no such GPU, or its tensor cores cannot be measured.
MmaMachine real_machine(int number);

}  // namespace ulpscope
