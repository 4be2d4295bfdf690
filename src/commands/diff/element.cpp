#include "src/commands/diff/element.h"

namespace ulpscope::diff {

DiffElement element_at(std::uint64_t position, const Array& a, const Array& b) {
  DiffElement element;
  element.index = a.index_of(position);
  if (a.is_complex) {
    element.part = position % 2 == 0 ? "real" : "imag";
  }
  element.a_place = a.place_of ? std::optional(a.place_of(position)) : std::nullopt;
  element.b_place = b.place_of ? std::optional(b.place_of(position)) : std::nullopt;
  return element;
}

DiffElement element_at(const ValuePair& pair, const Format& format, const Array& a,
                       const Array& b) {
  DiffElement element = element_at(pair.position, a, b);
  element.a = to_hex(format, pair.a);
  element.b = to_hex(format, pair.b);
  if (const Difference difference(format, pair.a, pair.b);
      difference.counts() && difference.category != Difference::Category::class_change &&
      !a.holds_strings) {
    element.ulp_distance = static_cast<double>(difference.distance);
    element.absolute_error = difference.abs;
  }
  return element;
}

}  // namespace ulpscope::diff
