#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "reference/format.h"

namespace ulpscope {

static_assert(std::endian::native == std::endian::little);

/// Encodings packed as a C array of the format's type holds them.
class BitArray {
 public:
  BitArray() = default;
  BitArray(const Format& format, std::size_t size)
      : stride_(format.storage_bytes()), size_(size), bytes_(size * stride_) {}

  std::size_t size() const { return size_; }
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  Bits operator[](std::size_t index) const {
    switch (stride_) {
      case 1:
        return load<std::uint8_t>(index);
      case 2:
        return load<std::uint16_t>(index);
      case 4:
        return load<std::uint32_t>(index);
      case 8:
        return load<std::uint64_t>(index);
      default:
        return load<Bits>(index);
    }
  }

  void set(std::size_t index, Bits bits) { std::memcpy(&bytes_[index * stride_], &bits, stride_); }

  friend bool operator==(const BitArray&, const BitArray&) = default;

 private:
  template <class Word>
  Word load(std::size_t index) const {
    Word word;
    std::memcpy(&word, &bytes_[index * sizeof word], sizeof word);
    return word;
  }

  std::size_t stride_ = 1;
  std::size_t size_ = 0;
  std::vector<std::byte> bytes_;
};

/// The operands of many cases: every case's first operand, then every case's second, and so on.
/// That is the layout which compilers vectorise and GPUs read fastest.
class Cases {
 public:
  Cases() = default;
  Cases(const Format& format, std::size_t arity, std::size_t size)
      : arity_(arity), size_(size), operands_(format, arity * size) {}

  std::size_t size() const { return size_; }
  std::size_t arity() const { return arity_; }
  std::span<std::byte> bytes() { return operands_.bytes(); }
  std::span<const std::byte> bytes() const { return operands_.bytes(); }

  Bits operand(std::size_t index, std::size_t position) const {
    return operands_[position * size_ + index];
  }

  std::vector<Bits> operands(std::size_t index) const {
    std::vector<Bits> all(arity_);
    for (std::size_t position = 0; position < arity_; ++position) {
      all[position] = operand(index, position);
    }
    return all;
  }

  void set(std::size_t index, std::span<const Bits> operands) {
    for (std::size_t position = 0; position < arity_; ++position) {
      operands_.set(position * size_ + index, operands[position]);
    }
  }

 private:
  std::size_t arity_ = 0;
  std::size_t size_ = 0;
  BitArray operands_;
};

}  // namespace ulpscope
