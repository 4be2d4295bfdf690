#pragma once

#include <functional>
#include <vector>

#include "reference/mma.h"

namespace ulpscope {

/// A black box that carries out one form of a matrix instruction. The cases' length is a multiple
/// of the form's. Several threads may call it at once.
using MmaUnit = std::function<std::vector<Word>(const MmaCases&)>;

}  // namespace ulpscope
