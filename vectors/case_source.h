#pragma once

#include <cstdint>

#include "reference/bit_array.h"

namespace ulpscope {

/// A numbered sequence of cases, which several threads may read at once.
class CaseSource {
 public:
  virtual ~CaseSource() = default;

  virtual std::uint64_t size() const = 0;
  virtual Cases cases(std::uint64_t first, std::size_t count) const = 0;

  /// True if the sequence holds every combination of operands.
  virtual bool is_exhaustive() const { return false; }
};

}  // namespace ulpscope
