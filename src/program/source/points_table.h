#pragma once

#include <functional>

#include "src/arrays/text/source.h"
#include "src/program/expression/typed_value.h"

namespace ulpscope {

/// A value of a table of points, with the heading of its column.
struct PointCell {
  const std::string& heading;
  TypedValue value;
};

/// Gives `visit` the cells of the inputs in each row, and the row's line. The header is the line
/// that names the most inputs. Below it only blank lines, comments and rules are passed over, and
/// any other line must have a value for each input. An `Error` starts with ":LINE:".
void for_each_point(const TextSource& source,
                    const std::function<bool(const std::string& heading)>& is_input,
                    const std::function<void(const std::vector<PointCell>&, std::uint64_t)>& visit);

}  // namespace ulpscope
