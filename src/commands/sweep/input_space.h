#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "device/kernels/sweep_request.h"
#include "reference/bit_array.h"
#include "reference/operation.h"

namespace ulpscope::sweep {

/// The values of one operand to which a sweep is confined. Both ends belong to it.
struct ValueRange {
  Real low;
  Real high;

  bool contains(const Real& value) const {
    return !value.is_nan() && compare(low, value) <= 0 && compare(value, high) <= 0;
  }
};

/// Of the first operand, and of the second.
using Ranges = std::array<std::optional<ValueRange>, 2>;

/// Reads LO:HI, where either may be left out.
ValueRange parse_range(const std::string& text);

/// The number of one case, as `filter::Inputs` defines it. Inputs are in the order of their
/// operands' encodings.
using Input = std::uint64_t;

/// Consecutive inputs, with both ends.
struct InputRun {
  Input first;
  Input last;

  std::size_t size() const { return last - first + 1; }
};

/// Beyond this, the summaries of blocks of 2^16 inputs would take too much memory.
inline constexpr std::uint64_t usual_most_in_small_blocks = std::uint64_t{1} << 32;

/// Every input of a subject within some ranges, cut into blocks that cross no multiple of their
/// length and no change of the first operand's sign. A small block holds at most 2^16.
class InputSpace {
 public:
  /// Whether the subject has at most 2^32 inputs.
  static bool is_enumerable(const Subject& subject);

  /// Throws if the ranges hold no input, or too many.
  InputSpace(const Subject& subject, const Ranges& ranges,
             std::uint64_t most_in_small_blocks = usual_most_in_small_blocks);

  /// Some of these inputs, in blocks of at most 2^16.
  InputSpace within(InputRun run) const;

  /// Those with a positive first operand, then the others, each by growing magnitude.
  const std::vector<InputRun>& blocks() const { return blocks_; }
  std::uint64_t size() const { return size_; }
  const filter::Inputs& numbering() const { return numbering_; }
  std::uint64_t block_length() const { return block_length_; }
  bool has_large_blocks() const { return block_length_ > filter::block_size; }

  bool is_negative(Input input) const;
  /// Whether block `index` goes on where the one before ends.
  bool continues(std::size_t index) const;
  /// How many blocks do so from that one on, itself included.
  std::size_t consecutive_from(std::size_t index) const;

  std::vector<Bits> operands(Input input) const;
  Cases cases(InputRun run) const;

  /// The first row's inputs at which a second operand begins or ends a binade.
  std::vector<Input> binade_ends_of_second() const;

 private:
  InputSpace() = default;

  void add(InputRun run);

  const Format* format_ = nullptr;
  std::size_t arity_ = 0;
  int width_ = 0;
  filter::Inputs numbering_{};
  std::uint64_t block_length_ = filter::block_size;
  std::vector<InputRun> blocks_;
  std::uint64_t size_ = 0;
};

/// The steps from zero of the values of one sign within `range`, or nothing if there are none.
std::optional<std::pair<Bits, Bits>> steps_within(const Format& format, const ValueRange& range,
                                                  bool negative);

}  // namespace ulpscope::sweep
