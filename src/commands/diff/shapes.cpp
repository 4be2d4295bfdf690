#include "src/commands/diff/shapes.h"

#include <fmt/core.h>

#include "src/output/layout.h"

namespace ulpscope::diff {
namespace {

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

bool can_take_shape(const Array& array, const Array& model) {
  if (!array.has_shape) {
    return array.values() == model.values();
  }
  // Text cannot tell a list from a matrix of one row or column.
  return array.is_complex == model.is_complex &&
         (array.shape == model.shape ||
          (array.printing && squeezed(array.shape) == squeezed(model.shape)));
}

}  // namespace

bool agree_on_shape(Array& a, Array& b) {
  const bool a_follows_b = !a.has_shape || (b.has_shape && a.printing && !b.printing);
  Array& follower = a_follows_b ? a : b;
  const Array& model = a_follows_b ? b : a;
  if (!can_take_shape(follower, model)) {
    return false;
  }
  follower.shape = model.shape;
  follower.is_complex = model.is_complex;
  return true;
}

std::string describe_shape(const Array& array) {
  if (!array.has_shape) {
    return counted(array.values(),
                   array.printing ? "number" : fmt::format("{} value", array.format->name));
  }
  const auto size =
      array.shape.size() == 1 ? counted(array.shape[0], "element") : shape_text(array.shape);
  return array.is_complex ? "complex " + size : size;
}

}  // namespace ulpscope::diff
