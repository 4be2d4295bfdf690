#include "src/program/routine/run/tags.h"

#include <algorithm>

namespace ulpscope::routine {
namespace {

using Tags = std::array<Tag, 8>;

bool is_byte(const TaggedWord& word, std::size_t place, std::uint8_t value) {
  return word.tags[place] <= tag::given &&
         static_cast<std::uint8_t>(word.bits >> 8 * place) == value;
}

/// In bytes, if the count of bits is known and is a whole number of them.
std::optional<std::size_t> in_bytes(const TaggedWord& count) {
  const bool is_whole = count.tags[0] <= tag::given && count.bits % 8 == 0 && count.bits <= 64;
  return is_whole ? std::optional(count.bits / 8) : std::nullopt;
}

/// `count` bytes from `first` on. Copies of a sign take the tag of the byte that holds it.
Tags field_of(const Tags& from, std::size_t first, std::size_t count, bool is_signed) {
  Tags tags{};
  for (std::size_t place = 0; count != 0 && place < (is_signed ? tags.size() : count); ++place) {
    tags[place] = from[first + std::min(place, count - 1)];
  }
  return tags;
}

std::optional<Tags> combined(const ptx::Step& step, const TaggedWord& a, const TaggedWord& b) {
  const bool masks = step.op == "and";
  const std::uint8_t neutral = masks ? 0xff : 0;
  Tags tags{};
  for (std::size_t place = 0; place * 8 < static_cast<std::size_t>(step.type.width); ++place) {
    if (masks && (is_byte(a, place, 0) || is_byte(b, place, 0))) {
      tags[place] = tag::plain;
    } else if (is_byte(a, place, neutral) || is_byte(b, place, neutral) ||
               !tag::is_number(std::max(a.tags[place], b.tags[place]))) {
      tags[place] = std::max(a.tags[place], b.tags[place]);
    } else {
      return std::nullopt;
    }
  }
  return tags;
}

std::optional<Tags> permuted(std::span<const TaggedWord> in) {
  if (in[2].tags[0] > tag::given || (in[2].bits & 0x8888) != 0) {
    return std::nullopt;
  }
  Tags tags{};
  for (std::size_t place = 0; place < 4; ++place) {
    const auto selector = in[2].bits >> 4 * place & 7;
    tags[place] = in[selector / 4].tags[selector % 4];
  }
  return tags;
}

std::optional<Tags> shifted(const ptx::Step& step, std::span<const TaggedWord> in) {
  const std::size_t width = step.type.width / 8;
  const auto first = in_bytes(in[1]);
  if (!first || *first >= width) {
    return std::nullopt;
  }
  if (step.op == "shl") {
    Tags tags{};
    std::copy_n(in[0].tags.begin(), width - *first, &tags[*first]);
    return tags;
  }
  const auto count = step.op == "bfe" ? in_bytes(in[2]) : width;
  return count ? std::optional(field_of(in[0].tags, *first, std::min(*count, width - *first),
                                        step.type.is_signed))
               : std::nullopt;
}

}  // namespace

std::optional<Tags> moved_tags(const ptx::Step& step, std::span<const TaggedWord> in) {
  const auto& op = step.op;
  if (op == "mov" || op == "unordered" || op == "canonical") {
    return in[0].tags;
  }
  if (op == "selp" && in[2].tags[0] <= tag::given) {
    return in[static_cast<std::uint32_t>(in[2].bits) != 0 ? 0 : 1].tags;
  }
  if (op == "cvt") {
    const ptx::Type& narrower = step.from.width < step.type.width ? step.from : step.type;
    return field_of(in[0].tags, 0, narrower.width / 8, narrower.is_signed);
  }
  if ((op == "and" || op == "or" || op == "xor") && step.type.width > 1) {
    return combined(step, in[0], in[1]);
  }
  if (op == "shl" || op == "shr" || op == "bfe") {
    return shifted(step, in);
  }
  return op == "prmt" ? permuted(in) : std::nullopt;
}

}  // namespace ulpscope::routine
