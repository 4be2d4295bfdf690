#pragma once

#include <string>

#include "src/commands/common/record.h"

namespace ulpscope {

struct Sighting {
  const Result* result = nullptr;
  const Variant* variant = nullptr;
};

/// The documented behaviours most likely to surprise, each with its simplest example.
std::vector<Sighting> notable_sightings(const Record& record, std::size_t most);

/// The same as text.
std::string highlights(const Record& record, std::size_t most);

}  // namespace ulpscope
