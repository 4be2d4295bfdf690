#pragma once

#include <filesystem>

#include "src/program/expression/typed_value.h"
#include "src/program/source/domain.h"

namespace ulpscope {

/// A point as the user wrote it.
struct GivenPoint {
  std::string place;  // For messages: "--at", or a file and a row.
  std::vector<Assignment> values;
};

/// A point for each row of a table whose header names the parameters, with x[0], x[1], ... for an
/// array's elements; or of the arrays in a file such as .npz.
std::vector<GivenPoint> points_in_file(const std::filesystem::path& path,
                                       const CDeclaration& declaration);

/// The value in that format. Throws, calling it `name`, if it cannot be one.
Bits typed_word(const std::string& name, const Format& format, const TypedValue& typed);

/// A length may be left out, and so may what the function also writes, and a global that has an
/// initial value. Throws for anything else that is missing, or is too much.
Words words_of(const GivenPoint& point, const InputDomain& domain);

}  // namespace ulpscope
