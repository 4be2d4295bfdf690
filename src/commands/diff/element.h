#pragma once

#include "src/commands/diff/scan.h"

namespace ulpscope::diff {

/// Says only where a stored position is.
DiffElement element_at(std::uint64_t position, const Array& a, const Array& b);

/// Has the values and their difference too.
DiffElement element_at(const ValuePair& pair, const Format& format, const Array& a, const Array& b);

}  // namespace ulpscope::diff
