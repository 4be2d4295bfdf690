#include "src/program/ir/memory.h"

#include <algorithm>

#include "support/files.h"

namespace ulpscope::ir {

std::size_t Memory::reserve(std::uint64_t size, Number marked) {
  constexpr std::size_t most = 64 * mebibyte;
  const auto place = bytes_.size();
  if (size > most - place) {
    throw Remark{Remark::Kind::too_long, {}, "the function needs more than 64 MiB of memory"};
  }
  bytes_.resize(place + size);
  marks_.resize(place + size, marked);
  return place;
}

std::uint64_t Memory::allocate(std::uint64_t size, Number marked) {
  allocations_.push_back({reserve(size, marked), size});
  return (allocations_.size() - 1) << allocation_shift;
}

void Memory::release_to(Level earlier) {
  bytes_.resize(std::max(earlier.bytes, pinned_.bytes));
  marks_.resize(bytes_.size());
  allocations_.resize(std::max(earlier.allocations, pinned_.allocations));
}

std::optional<std::size_t> Memory::locate(std::uint64_t pointer, std::uint64_t size) const {
  const auto index = pointer >> allocation_shift;
  const auto offset = pointer & static_cast<std::uint64_t>(low_bits(allocation_shift));
  if (index >= allocations_.size() || size > allocations_[index].size ||
      offset > allocations_[index].size - size) {
    return std::nullopt;
  }
  return allocations_[index].place + offset;
}

void Memory::write(std::size_t place, std::size_t size, Bits value, Number marked) {
  std::memcpy(bytes_.data() + place, &value, std::min(size, sizeof value));
  std::fill_n(marks_.data() + place, size, marked);
}

void Memory::write(std::size_t place, std::span<const std::uint8_t> bytes) {
  std::ranges::copy(bytes, bytes_.data() + place);
}

void Memory::fill(std::size_t place, std::size_t size, std::uint8_t byte) {
  std::fill_n(bytes_.data() + place, size, byte);
  std::fill_n(marks_.data() + place, size, mark::constant);
}

}  // namespace ulpscope::ir
