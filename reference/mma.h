#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "reference/rounding.h"

namespace ulpscope {

/// An encoding of at most 64 bits, which is all that tensor cores take and give.
using Word = std::uint64_t;

enum class Instruction : std::uint8_t { mma_sync, wgmma, tcgen05 };

/// One variant of a matrix instruction, seen as d = c + a[0] b[0] + a[1] b[1] + ...
struct MmaForm {
  Instruction instruction;
  const Format* input;
  const Format* accumulator;
  bool saturates = false;                 // Integers only: clamp instead of wrapping around.
  Rounding rounding = Rounding::nearest;  // Only binary64 has a choice.

  /// The products in the usual shape of the instruction, whose rows hold 32 bytes.
  std::size_t length() const { return static_cast<std::size_t>(256 / input->width); }

  /// Such as "wgmma" or "mma.sync.satfinite".
  std::string instruction_name() const {
    constexpr std::array names{"mma.sync", "wgmma", "tcgen05"};
    return std::string(names.at(static_cast<std::size_t>(instruction))) +
           (saturates ? ".satfinite" : "");
  }

  friend bool operator==(const MmaForm&, const MmaForm&) = default;
};

/// Dot products of one length, each stored as its a, then its b, then c. A length beyond the
/// instruction's means a chain of instructions, each result being the next one's c.
class MmaCases {
 public:
  MmaCases(std::size_t length, std::size_t size) : length_(length), words_(size * stride()) {}

  std::size_t length() const { return length_; }
  std::size_t size() const { return words_.size() / stride(); }

  std::span<Word> operator[](std::size_t index) { return {&words_[index * stride()], stride()}; }
  std::span<const Word> operator[](std::size_t index) const {
    return {&words_[index * stride()], stride()};
  }

  /// A new case of zeros.
  std::span<Word> append() {
    words_.resize(words_.size() + stride());
    return (*this)[size() - 1];
  }

 private:
  std::size_t stride() const { return 2 * length_ + 1; }

  std::size_t length_;
  std::vector<Word> words_;
};

}  // namespace ulpscope
