#include <ostream>
#include <stdexcept>

#include "src/api/bridge.h"

namespace ulpscope::v1 {
namespace {

Value steps_above_zero(Format format, Bits steps) {
  return Value::from_bits(format, from_steps(row_of(format), false, steps));
}

}  // namespace

const ulpscope::Format& row_of(Format format) { return *find_format(format.name()); }

std::vector<Format> Format::all() {
  std::vector<Format> formats;
  for (const auto* row : all_formats()) {
    if (!row->is_integer()) {
      formats.push_back(Format(row->name));
    }
  }
  return formats;
}

Format Format::named(std::string_view name) {
  std::string names;
  for (const Format format : all()) {
    if (format.name() == name) {
      return format;
    }
    names.append(" ").append(format.name());
  }
  throw std::invalid_argument("ulpscope: no format '" + std::string(name) + "'; the formats are" +
                              names);
}

int Format::width() const { return row_of(*this).width; }
int Format::precision() const { return row_of(*this).precision; }
int Format::min_exponent() const { return row_of(*this).min_exponent; }
int Format::max_exponent() const { return row_of(*this).max_exponent; }
bool Format::has_infinity() const { return row_of(*this).encoding == Encoding::ieee; }
bool Format::has_nan() const { return row_of(*this).encoding != Encoding::finite; }

Value Format::largest() const { return steps_above_zero(*this, row_of(*this).max_steps); }
Value Format::smallest_normal() const { return steps_above_zero(*this, bit(precision() - 1)); }
Value Format::smallest_subnormal() const { return steps_above_zero(*this, 1); }

std::ostream& operator<<(std::ostream& stream, Format format) { return stream << format.name(); }

}  // namespace ulpscope::v1
