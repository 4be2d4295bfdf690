#pragma once

#include <string>

#include "src/record/record.h"

namespace ulpscope {

/// The documented behaviours most likely to surprise, each with its simplest example.
std::string highlights(const Record& record, std::size_t most);

}  // namespace ulpscope
