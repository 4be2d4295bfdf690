// The addresses that a kernel sees on the model, and when it is translated for a CPU. An address
// holds the number of an object, and each object begins in the middle of its addresses, so that an
// index that is too small or too large still tells which object was meant. All state spaces have
// the same addresses. Shared memory has the lowest, since PTX keeps those in 32 bits.
#pragma once

#include <stdint.h>

namespace ulpscope_addresses {

constexpr int shared_width = 20;
constexpr int other_width = 40;
constexpr uint64_t most_shared_objects = (uint64_t{1} << (31 - shared_width)) - 1;
constexpr uint64_t local_mark = uint64_t{1} << 62;

constexpr bool is_shared(uint64_t address) { return address >> 32 == 0; }

constexpr uint64_t of_shared(uint64_t number) { return (2 * number + 3) << (shared_width - 1); }
constexpr uint64_t of_other(uint64_t number) { return (2 * number + 3) << (other_width - 1); }

// Among the shared objects or among the others. It is huge for a null pointer.
constexpr uint64_t number_at(uint64_t address) {
  return (is_shared(address) ? address >> shared_width : (address & ~local_mark) >> other_width) -
         1;
}

// From the object's start. Before that, it wraps around.
constexpr uint64_t offset_at(uint64_t address) {
  const uint64_t half = uint64_t{1} << ((is_shared(address) ? shared_width : other_width) - 1);
  return (address & (2 * half - 1)) - half;
}

}  // namespace ulpscope_addresses
