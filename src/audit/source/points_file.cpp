#include <algorithm>

#include "arrays/array_file.h"
#include "src/audit/source/given_points.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/text_rows.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t most_points = 100'000;
constexpr std::uint64_t most_values = 1 << 21;

/// Gathers columns into points.
class Columns {
 public:
  Columns(const fs::path& path, const CDeclaration& declaration)
      : path_(path), parameters_(declaration.parameters) {}

  /// The input that a heading such as "x", "X" or "x[2]" stands for; null for any other column.
  const Parameter* input_for(const std::string& heading) const {
    const std::string name(trim(heading.substr(0, heading.find('['))));
    const Parameter* found = nullptr;
    for (const auto& [parameter, length] : parameters_) {
      const bool matches = parameter.name == name ||
                           (found == nullptr && lower_case(parameter.name) == lower_case(name));
      found = matches && parameter.is_input ? &parameter : found;
    }
    return found;
  }

  void add(std::size_t row, const std::string& heading, const TypedValue& value) {
    if (row >= most_points || ++values_ > most_values) {
      throw Error("{} holds more than the limit of {} points or {} values", path_.string(),
                  with_commas(most_points), with_commas(most_values));
    }
    while (points_.size() <= row) {
      points_.push_back({fmt::format("{}, point {}", path_.string(), points_.size() + 1), {}});
    }
    auto& all = points_[row].values;
    const auto& name = input_for(heading)->name;
    const auto found = std::ranges::find(all, name, &Assignment::name);
    auto& values = (found == all.end() ? all.emplace_back(Assignment{name, {}}) : *found).values;
    if (const auto bracket = heading.find('[');
        bracket != heading.npos &&
        std::strtoul(&heading[bracket + 1], nullptr, 10) != values.size()) {
      throw Error("{}: the column {} stands where {}[{}] belongs", path_.string(), excerpt(heading),
                  name, values.size());
    }
    values.push_back(value);
  }

  std::vector<GivenPoint> points() && {
    if (points_.empty()) {
      throw Error(
          "{} holds no point: it needs a header of the parameters' names, and a row for each point",
          path_.string());
    }
    return std::move(points_);
  }

 private:
  const fs::path& path_;
  const std::vector<DeclaredParameter>& parameters_;
  std::vector<GivenPoint> points_;
  std::uint64_t values_ = 0;
};

/// For bit patterns and powers of two, which no program's result file holds.
void read_typed_rows(const fs::path& path, Columns& columns) {
  std::vector<std::string> headings;
  std::size_t row = 0;
  for_each_row(path, 1 << 20, [&](const std::vector<std::string>& fields, std::uint32_t /*line*/) {
    if (headings.empty()) {
      headings = std::ranges::any_of(
                     fields, [&](const auto& field) { return columns.input_for(field) != nullptr; })
                     ? fields
                     : headings;
      return;
    }
    if (fields.size() != headings.size()) {
      throw Error("there are {} values under {} names", fields.size(), headings.size());
    }
    for (std::size_t index = 0; index < fields.size(); ++index) {
      if (columns.input_for(headings[index]) != nullptr) {
        const auto value = read_value(fields[index]);
        columns.add(row, headings[index],
                    value ? *value : throw Error("'{}' is not a number", excerpt(fields[index])));
      }
    }
    ++row;
  });
}

}  // namespace

std::vector<GivenPoint> points_in_file(const fs::path& path, const CDeclaration& declaration) {
  Columns columns(path, declaration);
  ArrayFile file{path.string(), Container::table};
  try {
    file = read_array_file(path);
  } catch (const Error& error) {
    // To that reader, a table of nothing but bit patterns is a table of words.
    if (!std::string_view(error.what()).ends_with("has no row of numbers")) {
      throw;
    }
  }
  const bool has_words = std::ranges::any_of(file.arrays, [&](const Array& array) {
    return columns.input_for(array.name) != nullptr &&
           (array.holds_strings || !array.defect.empty());
  });
  if (file.is_text() && (has_words || !file.has_names)) {
    read_typed_rows(path, columns);
    return std::move(columns).points();
  }
  // Text is read again for binary32, so that it is rounded only once.
  const ArrayFile singles = file.is_text() ? read_array_file(path, {.format = &f32}) : file;
  for (std::size_t index = 0; index < file.arrays.size(); ++index) {
    const Parameter* input = columns.input_for(file.arrays[index].name);
    if (input == nullptr) {
      continue;
    }
    const Array& array = (input->format == &f32 ? singles : file).arrays[index];
    const Format& format = input->format->is_integer() ? f128 : *input->format;
    const BitArray values = load(array, format, most_values);
    const auto per_row =
        array.shape.empty() || values.size() == 0 ? 1 : values.size() / array.shape.front();
    for (std::size_t place = 0; place < values.size(); ++place) {
      const Real value = decode(format, values[place]);
      columns.add(place / per_row, array.name,
                  {input->format->is_integer() ? fmt::format("{}", to_double(value)) : "", value});
    }
  }
  return std::move(columns).points();
}

}  // namespace ulpscope
