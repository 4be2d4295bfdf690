#pragma once

#include <array>

#include "device/ptx/program.h"
#include "src/program/ir/numbers.h"

// A tag says what one byte of a register or of memory stands for.
namespace ulpscope::routine {

using Tag = std::uint32_t;

namespace tag {

// The bits of these two are right. The first come from the source, and the second from an input.
inline constexpr Tag plain = 0;
inline constexpr Tag given = 1;
// Nothing has set the byte. Above this, the difference less 1 is the step that loaded it.
inline constexpr Tag unset = 2;
// From here on, the byte is part of a number, and its bits mean nothing. The lowest four bits of
// the tag tell the number's format and which of its bytes this is.
inline constexpr Tag first_number = 1 << 20;
inline constexpr ir::Number most_numbers = (1 << 28) - (1 << 16);

constexpr bool is_unset(Tag one) { return one >= unset && one < first_number; }
constexpr bool is_number(Tag one) { return one >= first_number; }
constexpr ir::Number number_of(Tag one) { return (one - first_number) >> 4; }

/// Of the number's first byte. TF32 counts as binary32.
constexpr Tag of(ir::Number number, const Format& format) {
  return first_number + (number << 4) + (format == f16 ? 0 : format.width / 8);
}

constexpr const Format& format_of(Tag one) {
  constexpr std::array formats{&f16, &bf16, &f32, &f32, &f64, &f64, &f64, &f64};
  return *formats[one % 16 / 2];
}
constexpr std::size_t byte_of(Tag one) { return one % format_of(one).storage_bytes(); }

}  // namespace tag

/// One lane of a register, or a few bytes of memory.
struct TaggedWord {
  std::uint64_t bits = 0;
  std::array<Tag, 8> tags{};
};

/// The tags of the result, if with these operands the step only moves bytes or sets them to a
/// constant. That is how PTX packs and unpacks small numbers, and copies structures.
std::optional<std::array<Tag, 8>> moved_tags(const ptx::Step& step, std::span<const TaggedWord> in);

}  // namespace ulpscope::routine
