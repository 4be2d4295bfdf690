#include "src/commands/check/studies/user_matrices.h"

#include <fmt/format.h>

#include <algorithm>

#include "reference/real.h"
#include "src/arrays/array_file.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

constexpr std::uint64_t most_elements = 4096 * 4096;

Array array_in(const std::string& spelling) {
  const auto path = file_of_matrix(spelling);
  const ArrayFile file = read_array_file(path, {.format = &f32});
  const auto named = std::ranges::find(
      file.arrays, spelling.substr(std::min(path.size() + 1, spelling.size())), &Array::name);
  if (named != file.arrays.end()) {
    return *named;
  }
  if (const auto array = path == spelling ? as_one_array(file) : std::nullopt) {
    return *array;
  }
  std::vector<std::string> names;
  for (std::size_t index = 0; index < std::min<std::size_t>(file.arrays.size(), 10); ++index) {
    names.push_back(excerpt(file.arrays[index].name));
  }
  throw Error("{}: choose the matrix as {}:NAME; the names are {}", spelling, path,
              join(names, ", "));
}

/// A list is a row on the left and a column on the right.
Matrix matrix_in(const std::string& spelling, bool is_left) {
  const Array array = array_in(spelling);
  if (!array.defect.empty()) {
    throw Error("{}", array.defect);
  }
  if (!array.has_shape || array.shape.empty() || array.shape.size() > 2 || array.values() == 0) {
    throw Error("{}: is no matrix: {}", spelling,
                array.has_shape ? "its shape is " + shape_text(array.shape)
                                : "it has no shape, or rows of different lengths");
  }
  const std::size_t rows = array.shape.size() == 1 && is_left ? 1 : array.shape.front();
  const BitArray values = load(array, f32, most_elements);
  Matrix matrix(rows, values.size() / rows);
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!decode(f32, values[index]).is_finite()) {
      throw Error("{}: element [{},{}] is not a finite binary32 number", spelling,
                  index / matrix.columns, index % matrix.columns);
    }
    matrix.bits[index] = static_cast<std::uint32_t>(values[index]);
  }
  return matrix;
}

}  // namespace

std::string file_of_matrix(const std::string& spelling) {
  std::error_code ignored;
  return std::filesystem::exists(spelling, ignored) ? spelling
                                                    : spelling.substr(0, spelling.rfind(':'));
}

std::array<Matrix, 2> read_factors(const std::vector<std::string>& spellings) {
  if (spellings.size() != 2) {
    throw Error("--matrices takes two, as in --matrices a.npy b.npy or --matrices w.npz:a w.npz:b");
  }
  std::array factors{matrix_in(spellings[0], true), matrix_in(spellings[1], false)};
  const auto& [a, b] = factors;
  if (a.columns != b.rows) {
    throw Error("{} is {}x{} and {} is {}x{}, so they cannot be multiplied", spellings[0], a.rows,
                a.columns, spellings[1], b.rows, b.columns);
  }
  if (a.rows * b.columns > most_elements) {
    throw Error("the product has more elements than the limit of {}", with_commas(most_elements));
  }
  return factors;
}

}  // namespace ulpscope::check
