#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ulpscope {

/// An encoding in any format, in the low bits.
using Bits = __uint128_t;

constexpr Bits bit(int position) { return Bits{1} << position; }
constexpr Bits low_bits(int count) { return count >= 128 ? ~Bits{0} : bit(count) - 1; }

/// `bits` must not be zero.
constexpr int leading_zeros(Bits bits) {
  const auto high = static_cast<std::uint64_t>(bits >> 64);
  return high != 0 ? __builtin_clzll(high) : 64 + __builtin_clzll(static_cast<std::uint64_t>(bits));
}

enum class Encoding : std::uint8_t {
  ieee,      // The top exponent holds infinities and NaNs.
  nan_only,  // No infinities; all ones is NaN.
  finite,    // Every pattern is a number.
  signed_integer,
  unsigned_integer,
};

struct Format {
  std::string_view name;
  int exponent_bits;
  int fraction_bits;  // For an integer format, the bits besides the sign.
  Encoding encoding = Encoding::ieee;
  bool explicit_leading_bit = false;
  int padding_bits = 0;  // Low bits of the container that carry nothing.

  // The rest follows from the above, and is stored because every decoded value needs it.
  int precision = fraction_bits + 1;
  int width = (encoding == Encoding::unsigned_integer ? 0 : 1) + exponent_bits +
              (explicit_leading_bit ? 1 : 0) + fraction_bits + padding_bits;
  int min_exponent = exponent_bits == 0 ? 0 : 2 - (1 << (exponent_bits - 1));
  int max_exponent =
      exponent_bits == 0 ? fraction_bits - 1 : (encoding == Encoding::ieee ? 1 : 2) - min_exponent;
  /// Steps from zero to the largest finite value. The encodings above it are infinities and NaNs.
  Bits max_steps =
      low_bits(exponent_bits + fraction_bits) -
      (encoding == Encoding::ieee ? bit(fraction_bits) : Bits{encoding == Encoding::nan_only});

  constexpr bool is_integer() const { return exponent_bits == 0; }
  constexpr Bits sign_mask() const { return bit(width - 1); }
  constexpr int hex_digits() const { return (width + 3) / 4; }
  constexpr std::size_t storage_bytes() const {
    return std::bit_ceil((static_cast<std::size_t>(width) + 7) / 8);
  }

  friend constexpr bool operator==(const Format& a, const Format& b) { return &a == &b; }
};

inline constexpr Format f16{"f16", 5, 10};
inline constexpr Format bf16{"bf16", 8, 7};
// NVIDIA holds TF32 in the upper 19 bits of a binary32 word.
inline constexpr Format tf32{"tf32", 8, 10, Encoding::ieee, false, 13};
inline constexpr Format f32{"f32", 8, 23};
inline constexpr Format f64{"f64", 11, 52};
inline constexpr Format f80{"f80", 15, 63, Encoding::ieee, true};
inline constexpr Format f128{"f128", 15, 112};
// OCP 8-bit Floating Point Specification 1.0.
inline constexpr Format e4m3{"e4m3", 4, 3, Encoding::nan_only};
inline constexpr Format e5m2{"e5m2", 5, 2};
// OCP Microscaling Formats 1.0.
inline constexpr Format e2m3{"e2m3", 2, 3, Encoding::finite};
inline constexpr Format e3m2{"e3m2", 3, 2, Encoding::finite};
inline constexpr Format e2m1{"e2m1", 2, 1, Encoding::finite};
inline constexpr Format i4{"i4", 0, 3, Encoding::signed_integer};
inline constexpr Format i8{"i8", 0, 7, Encoding::signed_integer};
inline constexpr Format i32{"i32", 0, 31, Encoding::signed_integer};
inline constexpr Format i64{"i64", 0, 63, Encoding::signed_integer};
inline constexpr Format u4{"u4", 0, 4, Encoding::unsigned_integer};
inline constexpr Format u8{"u8", 0, 8, Encoding::unsigned_integer};
inline constexpr Format u32{"u32", 0, 32, Encoding::unsigned_integer};
inline constexpr Format u64{"u64", 0, 64, Encoding::unsigned_integer};
/// The result of a comparison. It is no operand format, so `all_formats` leaves it out.
inline constexpr Format boolean{"boolean", 0, 1, Encoding::unsigned_integer};

std::span<const Format* const> all_formats();

/// Null if there is no format of that name.
const Format* find_format(std::string_view name);

/// Lower-case hex of the format's width, with "0x".
std::string to_hex(const Format& format, Bits bits);

/// Reads 1 to 32 hex digits in either case, with or without "0x".
std::optional<Bits> from_hex(std::string_view text);

}  // namespace ulpscope
