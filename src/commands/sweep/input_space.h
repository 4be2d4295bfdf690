#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reference/bit_array.h"
#include "reference/operation.h"

namespace ulpscope::sweep {

/// The values of the first operand to which a sweep is confined. Both ends belong to it.
struct ValueRange {
  Real low;
  Real high;

  bool contains(const Real& value) const {
    return !value.is_nan() && compare(low, value) <= 0 && compare(value, high) <= 0;
  }
};

/// Reads LO:HI, where either may be left out.
ValueRange parse_range(const std::string& text);

/// Consecutive inputs, with both ends. An input is its operands' encodings, one after another.
struct InputRun {
  std::uint32_t first;
  std::uint32_t last;

  std::size_t size() const { return std::size_t{last} - first + 1; }
};

/// Every input of a subject, cut into blocks that cross no multiple of 2^16 and no change of sign.
class InputSpace {
 public:
  /// Whether the subject has at most 2^32 inputs.
  static bool is_enumerable(const Subject& subject);

  InputSpace(const Subject& subject, const std::optional<ValueRange>& range);

  /// Those with a positive first operand, then the others, each by growing magnitude.
  const std::vector<InputRun>& blocks() const { return blocks_; }
  std::uint64_t size() const { return size_; }

  bool is_negative(std::uint32_t input) const;
  /// Whether block `index` goes on where the one before ends.
  bool continues(std::size_t index) const;

  std::vector<Bits> operands(std::uint32_t input) const;
  Cases cases(InputRun run) const;

 private:
  void add(std::uint64_t first, std::uint64_t last);
  void split(std::uint32_t input, std::span<Bits> operands) const;

  const Format* format_;
  std::size_t arity_;
  int width_;
  std::vector<InputRun> blocks_;
  std::uint64_t size_ = 0;
};

/// The steps from zero of the values of one sign within `range`, or nothing if there are none.
std::optional<std::pair<Bits, Bits>> steps_within(const Format& format, const ValueRange& range,
                                                  bool negative);

}  // namespace ulpscope::sweep
