// PTX's operations on bits (PTX ISA, 9.7.1 and 9.7.8), for the model and for a kernel that is
// translated for a CPU.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace ulpscope_bits {

template <class T>
constexpr uint32_t width_of = 8 * sizeof(T);

// `count` ones from bit `first` up, as far as they fit.
template <class T>
T field_mask(uint32_t first, uint32_t count) {
  const T ones = count >= width_of<T> ? ~T{0} : (T{1} << count) - 1;
  return first >= width_of<T> ? 0 : ones << first;
}

template <class T>
T extracted(T value, uint32_t first, uint32_t count) {
  using Unsigned = std::make_unsigned_t<T>;
  first &= 0xff;
  count &= 0xff;
  const auto mask = field_mask<Unsigned>(0, count);
  const uint32_t top = first + count - 1 < width_of<T> ? first + count - 1 : width_of<T> - 1;
  const bool fills = std::is_signed<T>::value && count != 0 && (value >> top & 1) != 0;
  const Unsigned kept = first >= width_of<T> ? 0 : (value >> first) & mask;
  return static_cast<T>(kept | (fills ? ~(first >= width_of<T> ? 0 : mask) : 0));
}

template <class T>
T inserted(T field, T base, uint32_t first, uint32_t count) {
  const T mask = field_mask<T>(first & 0xff, count & 0xff);
  return (base & ~mask) | (field << first % width_of<T> & mask);
}

template <class T>
T reversed(T value) {
  T result = 0;
  for (uint32_t place = 0; place < width_of<T>; ++place) {
    result = result << 1 | (value >> place & 1);
  }
  return result;
}

// The place of the highest bit that differs from the sign, or -1.
template <class T>
int highest_bit(T value) {
  const bool is_negative = std::is_signed<T>::value && value >> (width_of<T> - 1) != 0;
  const uint64_t bits = static_cast<std::make_unsigned_t<T>>(is_negative ? ~value : value);
  return bits == 0 ? -1 : 63 - __builtin_clzll(bits);
}

template <class T>
T shifted_right(T value, uint32_t count) {
  const auto shifted = static_cast<T>(value >> (count < width_of<T> ? count : width_of<T> - 1));
  return count < width_of<T> || std::is_signed<T>::value ? shifted : T{0};
}

inline uint32_t funnel_left(uint32_t low, uint32_t high, uint32_t count) {
  return static_cast<uint32_t>((uint64_t{high} << 32 | low) << count >> 32);
}

inline uint32_t funnel_right(uint32_t low, uint32_t high, uint32_t count) {
  return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> count);
}

inline uint32_t permuted(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  for (int place = 0; place < 4; ++place) {
    const uint32_t selector = selectors >> 4 * place;
    const auto byte =
        static_cast<uint32_t>((uint64_t{high} << 32 | low) >> 8 * (selector & 7) & 0xff);
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * place;
  }
  return result;
}

inline uint32_t looked_up(uint32_t a, uint32_t b, uint32_t c, uint32_t truth_table) {
  uint32_t result = 0;
  for (uint32_t row = 0; row < 8; ++row) {
    const uint32_t matches =
        ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    result |= (truth_table >> row & 1) != 0 ? matches : 0;
  }
  return result;
}

}  // namespace ulpscope_bits
