#include "src/arrays/matlab.h"

#include "src/arrays/header_fields.h"
#include "src/arrays/readers.h"
#include "support/hash.h"

namespace ulpscope {

std::vector<Array> read_matlab(const SharedStorage& file) {
  const bool big_endian = file->bytes(126, 2) == "MI";
  return field_at(*file, 124, 2, big_endian) == 0x200 ? read_matlab_73(file)
                                                      : read_matlab_5(file, big_endian);
}

std::string matlab_cell_name(const std::string& name, std::uint64_t index) {
  return fmt::format("{}{{{}}}", name, index + 1);
}

std::string matlab_field_name(const std::string& name, std::uint64_t index, std::uint64_t count,
                              std::string_view field) {
  return count == 1 ? fmt::format("{}.{}", name, field)
                    : fmt::format("{}({}).{}", name, index + 1, field);
}

Array matlab_object(const std::string& name) {
  Array array = unreadable_array(name, "a MATLAB object, such as a string or a table");
  array.defect += "; save char or table2array of it, or leave it out with --skip";
  return array;
}

void add_shape_of_container(const std::string& name, const Shape& shape, KeptValues& kept,
                            std::vector<Array>& into) {
  if (shape.size() > 1 && element_count(shape) != shape[1]) {
    into.push_back(kept.words(fmt::format("{} (shape {})", name, shape_text(shape)), "shape"));
  }
}

Array sparse_pattern(const std::string& name, const Shape& shape, std::span<const std::byte> rows,
                     std::span<const std::byte> column_starts, KeptValues& kept) {
  return kept.words(name + ".pattern",
                    fmt::format("{} {}", shape_text(shape), hash64(rows, hash64(column_starts))));
}

}  // namespace ulpscope
