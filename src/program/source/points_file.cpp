#include <algorithm>

#include "reference/decimal.h"
#include "src/arrays/array_file.h"
#include "src/program/source/given_points.h"
#include "src/program/source/points_table.h"
#include "support/error.h"
#include "support/text.h"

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
    for (const auto& declared : parameters_) {
      const Parameter& parameter = declared.parameter;
      const bool matches = parameter.name == name ||
                           (found == nullptr && lower_case(parameter.name) == lower_case(name));
      found = matches && parameter.is_input ? &parameter : found;
    }
    return found;
  }

  void begin_point(std::string place) {
    if (points_.size() >= most_points) {
      throw Error("there are more points than the limit of {}", with_commas(most_points));
    }
    points_.push_back({std::move(place), {}});
  }

  std::size_t count() const { return points_.size(); }

  void add(std::size_t row, const std::string& heading, const TypedValue& value) {
    if (++values_ > most_values) {
      throw Error("there are more values than the limit of {}", with_commas(most_values));
    }
    auto& all = points_[row].values;
    const auto& name = input_for(heading)->name;
    const auto found = std::ranges::find(all, name, &Assignment::name);
    auto& values = (found == all.end() ? all.emplace_back(Assignment{name, {}}) : *found).values;
    if (const auto bracket = heading.find('[');
        bracket != heading.npos &&
        std::strtoul(&heading[bracket + 1], nullptr, 10) != values.size()) {
      throw Error("the column {} stands where {}[{}] belongs", excerpt(heading), name,
                  values.size());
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

void add_rows(const fs::path& path, const TextSource& source, Columns& columns) {
  for_each_point(
      source, [&](const std::string& heading) { return columns.input_for(heading) != nullptr; },
      [&](const std::vector<PointCell>& cells, std::uint64_t line) {
        columns.begin_point(fmt::format("{}:{}", path.string(), line));
        for (const auto& [heading, value] : cells) {
          columns.add(columns.count() - 1, heading, value);
        }
      });
}

/// The first axis counts the points.
void add_array(const fs::path& path, const Array& array, const Parameter& input, Columns& columns) {
  const Format& format = input.format->is_integer() ? f128 : *input.format;
  const BitArray values = load(array, format, most_values);
  const std::uint64_t rows = array.shape.empty() ? 1 : array.shape.front();
  if (values.size() == 0 || (columns.count() > 0 && rows != columns.count())) {
    throw Error("'{}' has values for {} points, and every input needs them for {}",
                excerpt(array.name), values.size() == 0 ? 0 : rows,
                std::max<std::size_t>(columns.count(), 1));
  }
  while (columns.count() < rows) {
    columns.begin_point(fmt::format("{}, point {}", path.string(), columns.count() + 1));
  }
  for (std::size_t place = 0; place < values.size(); ++place) {
    const Real value = decode(format, values[place]);
    columns.add(place / (values.size() / rows), array.name,
                {input.format->is_integer() ? with_digits(value, 21) : "", value});
  }
}

}  // namespace

std::vector<GivenPoint> points_in_file(const fs::path& path, const CDeclaration& declaration) {
  Columns columns(path, declaration);
  const ArraySource source(path);
  const bool is_text = source.container({}) == Container::table;
  const auto arrays = is_text ? std::vector<Array>{} : source.read({}).arrays;
  for (const Array& array : arrays) {
    if (!array.defect.empty() && columns.input_for(array.name) != nullptr) {
      throw Error("{}", array.defect);
    }
  }
  try {
    if (is_text) {
      add_rows(path, TextSource(source.storage(), {}), columns);
    }
    for (const Array& array : arrays) {
      if (const Parameter* input = columns.input_for(array.name)) {
        add_array(path, array, *input, columns);
      }
    }
  } catch (const Error& error) {
    throw Error("{}", with_name(path.string(), error.what()));
  }
  return std::move(columns).points();
}

}  // namespace ulpscope
