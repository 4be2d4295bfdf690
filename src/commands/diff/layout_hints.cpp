#include "src/commands/diff/layout_hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/rounding.h"
#include "vectors/sampler.h"

namespace ulpscope::diff {
namespace {

double value_at(const Side& side, std::uint64_t position) {
  Bits bits = 0;
  side.read(position, 1, reinterpret_cast<std::byte*>(&bits));
  return to_double(decode(*side.array.format, bits));
}

/// Whether `other` holds the elements of `side` in the opposite order of axes.
bool is_reversed_in(const Side& side, const Side& other) {
  const Array& array = side.array;
  const auto is_near = [](double x, double y) {
    return x == y || (x != x && y != y) || std::abs(x - y) < 0.01 * std::abs(x);
  };
  const auto count = element_count(array.shape);
  constexpr std::uint64_t tries = 400;
  Random random(0);
  std::uint64_t informative = 0;
  std::uint64_t matching = 0;
  for (std::uint64_t turn = 0;
       turn < std::min(count, tries) && informative - matching <= tries / 20; ++turn) {
    const auto element = count <= tries ? turn : random.next() % count;
    const Shape index = array.index_of(element * array.parts());
    std::uint64_t mirror = 0;
    for (std::size_t step = 0; step < index.size(); ++step) {
      const auto axis = array.column_major ? step : index.size() - 1 - step;
      mirror = mirror * array.shape[axis] + index[axis];
    }
    const double value = value_at(side, element * array.parts());
    const bool is_in_place = is_near(value, value_at(other, element * array.parts()));
    const bool is_mirrored = is_near(value, value_at(other, mirror * array.parts()));
    informative += is_in_place && is_mirrored ? 0 : 1;
    matching += is_mirrored && !is_in_place ? 1 : 0;
  }
  return matching >= 2 && matching >= informative - informative / 20;
}

}  // namespace

std::optional<DiffHint> transpose_hint(const Side& a, const Side& b) {
  if (a.array.values() != b.array.values() || a.array.is_complex != b.array.is_complex ||
      (!is_reversed_in(a, b) && !is_reversed_in(b, a))) {
    return std::nullopt;
  }
  return DiffHint{
      "transpose",
      fmt::format("B looks like the transpose of A, as when one program is row-major and the other "
                  "column-major.{}",
                  a.array.has_shape && b.array.has_shape ? "" : " Try the other --order, C or F.")};
}

std::optional<DiffHint> byte_order_hint(const Format& format,
                                        const std::vector<ValuePair>& sample) {
  std::size_t differing = 0;
  std::size_t mirrored = 0;
  for (const ValuePair& pair : sample) {
    // Only the leading bytes are compared, because the values may also differ a little.
    const auto size = format.storage_bytes();
    const auto leads_with = [&](Bits whole, Bits reversed) {
      const Bits lead = whole >> (8 * size - 16);
      // Zero bytes are no evidence: f80's padding and a widened value's last bytes are both zero.
      return (lead != 0 || format.is_integer()) &&
             lead == __builtin_bswap16(static_cast<std::uint16_t>(reversed));
    };
    differing += pair.a != pair.b ? 1 : 0;
    if (pair.a != pair.b && size > 1 &&
        (leads_with(pair.a, pair.b) || leads_with(pair.b, pair.a))) {
      ++mirrored;
    }
  }
  if (differing < 2 || mirrored < differing - differing / 10) {
    return std::nullopt;
  }
  return DiffHint{"byte-order",
                  "The values agree once the bytes of one side are reversed. Give --endian big, or "
                  "--endian big,little for two raw files."};
}

}  // namespace ulpscope::diff
