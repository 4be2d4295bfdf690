#include "reference/format.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace ulpscope {

std::span<const Format* const> all_formats() {
  static constexpr std::array formats{&f32,  &f64,  &f16,  &bf16, &tf32, &f80, &f128,
                                      &e4m3, &e5m2, &e2m3, &e3m2, &e2m1, &i32, &i64,
                                      &u32,  &u64,  &i8,   &u8,   &i4,   &u4};
  return formats;
}

const Format* find_format(std::string_view name) {
  if (name == boolean.name) {
    return &boolean;
  }
  const auto formats = all_formats();
  const auto found = std::ranges::find(formats, name, &Format::name);
  return found == formats.end() ? nullptr : *found;
}

std::string to_hex(const Format& format, Bits bits) {
  std::string text = "0x";
  for (int digit = format.hex_digits() - 1; digit >= 0; --digit) {
    text += "0123456789abcdef"[static_cast<unsigned>(bits >> (4 * digit)) & 15U];
  }
  return text;
}

std::optional<Bits> from_hex(std::string_view text) {
  text.remove_prefix(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
  Bits bits = 0;
  for (const char& digit : text) {
    unsigned value = 0;
    if (std::from_chars(&digit, &digit + 1, value, 16).ec != std::errc{}) {
      return std::nullopt;
    }
    bits = bits << 4 | value;
  }
  return text.empty() || text.size() > 32 ? std::nullopt : std::optional(bits);
}

}  // namespace ulpscope
