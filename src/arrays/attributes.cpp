#include "src/arrays/attributes.h"

#include <algorithm>
#include <cmath>

#include "src/arrays/conversion.h"
#include "src/arrays/readers.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// As in the CF conventions, section 8.1.
struct Unpacking {
  double scale;
  double offset;
  double wrap;  // Added to negative integers, where they stand for unsigned ones.
  std::vector<double> gaps;

  double operator()(double packed) const {
    if (std::ranges::count(gaps, packed) > 0) {
      return std::nan("");
    }
    return (packed < 0 ? packed + wrap : packed) * scale + offset;
  }
};

void unpack(Array& array, const Unpacking& unpacking) {
  array.open = [unpacking, open = array.open, stored = array.format]() -> Reader {
    return [unpacking, read = converted(open(), *stored, f64)](std::uint64_t first,
                                                               std::size_t count, std::byte* into) {
      read(first, count, into);
      for (; count > 0; --count, into += sizeof(double)) {
        double value = 0;
        std::memcpy(&value, into, sizeof value);
        value = unpacking(value);
        std::memcpy(into, &value, sizeof value);
      }
    };
  };
  array.format = &f64;
}

}  // namespace

bool marks_gaps(const std::string& key) { return key == "_FillValue" || key == "missing_value"; }

std::vector<double> numbers_of(const std::vector<Attribute>& attributes, std::string_view key) {
  const auto found = std::ranges::find(attributes, key, &Attribute::key);
  if (found == attributes.end() || !found->numbers || found->numbers->format == nullptr ||
      found->numbers->is_complex || found->numbers->holds_strings) {
    return {};
  }
  const Array& array = *found->numbers;
  std::vector<double> numbers(array.values());
  converted(array.open(), *array.format, f64)(0, numbers.size(),
                                              reinterpret_cast<std::byte*>(numbers.data()));
  return numbers;
}

void apply_attributes(Array& array, std::vector<Attribute>& attributes, bool is_netcdf) {
  auto gaps = numbers_of(attributes, "_FillValue");
  array.fill_value = gaps.empty() ? array.fill_value : gaps.front();
  const auto scale = numbers_of(attributes, "scale_factor");
  const auto offset = numbers_of(attributes, "add_offset");
  if (array.format == nullptr) {
    return;
  }
  const bool is_integer = array.format->is_integer();
  const bool is_unsigned = std::ranges::any_of(attributes, [](const Attribute& attribute) {
    return attribute.key == "_Unsigned" && lower_case(attribute.text) == "true";
  });
  if (!is_integer || array.format->width > 32 || (scale.empty() && offset.empty()) ||
      scale.size() > 1 || offset.size() > 1) {
    if (is_integer && is_unsigned) {
      array.format = integer_format(array.format->storage_bytes(), false);
    }
    // Beside floats in plain HDF5 the name may mean anything, such as a cosmological scale factor.
    array.scale_factor = scale.empty() || !(is_integer || is_netcdf) ? 1 : 0;
    for (const double factor : scale) {
      array.scale_factor = std::max(array.scale_factor, std::abs(factor));
    }
    array.has_offset = std::ranges::any_of(offset, [](double value) { return value != 0; });
    return;
  }
  std::ranges::copy(numbers_of(attributes, "missing_value"), std::back_inserter(gaps));
  unpack(array, {scale.empty() ? 1 : scale.front(), offset.empty() ? 0 : offset.front(),
                 is_unsigned ? std::ldexp(1.0, array.format->width) : 0, gaps});
  std::erase_if(attributes, [](const Attribute& attribute) {
    return attribute.numbers && (marks_gaps(attribute.key) || attribute.key == "scale_factor" ||
                                 attribute.key == "add_offset");
  });
}

}  // namespace ulpscope
