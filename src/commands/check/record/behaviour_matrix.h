#pragma once

#include <string>

#include "src/commands/common/record.h"

namespace ulpscope {

/// The columns of the matrix, for where there is room to name them in full.
std::vector<std::string> behaviour_titles();

struct BehaviourCell {
  char mark = ' ';  // '!' not documented, 'x' documented, '.' not seen, ' ' not tested.
  std::vector<std::pair<const Result*, const Deviation*>> seen{};
};

struct BehaviourRow {
  std::string heading;  // The CPU or GPU, with its toolchain.
  std::vector<BehaviourCell> cells{};
  std::string wrong_basic{};
  std::string wrong_library{};
};

/// Refers to `record`, which must outlive it. Results that have a study are left out.
BehaviourRow behaviours_of(const Record& record, const Compiler& compiler);

/// Each target's behaviours on one line, under the CPU or GPU that it ran on.
std::string behaviour_matrix(const Record& record);

}  // namespace ulpscope
