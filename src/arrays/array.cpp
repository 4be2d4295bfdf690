#include "src/arrays/array.h"

#include <algorithm>

#include "src/arrays/conversion.h"
#include "src/arrays/layout.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {

std::uint64_t element_count(const Shape& shape) {
  constexpr std::uint64_t most = std::uint64_t{1} << 56;
  if (std::ranges::count(shape, 0) > 0) {
    return 0;
  }
  std::uint64_t count = 1;
  for (const auto extent : shape) {
    if (extent > most / count) {
      throw Error("the shape {} claims more data than any file holds", excerpt(shape_text(shape)));
    }
    count *= extent;
  }
  return count;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const auto extent : shape) {
    text += (text.empty() ? "" : "x") + std::to_string(extent);
  }
  return shape.empty() ? "scalar" : text;
}

void Printing::merge(const Printing& other) {
  digits = std::max(digits, other.digits);
  last_place = std::min(last_place, other.last_place);
  has_long_integers |= other.has_long_integers;
  exceeds_binary64 |= other.exceeds_binary64;
  excess_digest += other.excess_digest;
}

Shape Array::index_of(std::uint64_t position) const {
  Shape index(shape.size());
  position /= parts();
  for (std::size_t step = 0; step < shape.size(); ++step) {
    const auto axis = column_major ? step : shape.size() - 1 - step;
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

BitArray load(const Array& array, const Format& format, std::uint64_t limit) {
  if (!array.defect.empty()) {
    throw Error("{}", array.defect);
  }
  if (array.holds_strings || array.is_complex) {
    throw Error("'{}' holds {}, not real numbers", excerpt(array.name),
                array.is_complex ? "complex numbers" : "words");
  }
  if (array.values() > limit) {
    throw Error("'{}' has more values than the limit of {}", excerpt(array.name),
                with_commas(limit));
  }
  BitArray values(format, array.values());
  if (values.size() > 0) {
    converted(in_order(array, false).open(), *array.format, format)(0, values.size(),
                                                                    values.bytes().data());
  }
  return values;
}

}  // namespace ulpscope
