#include "src/output/bit_fields.h"

#include "reference/decimal.h"

namespace ulpscope {

std::string bit_fields(const Format& format, Bits bits) {
  const int fraction_end = format.padding_bits + format.fraction_bits;
  std::string text;
  for (int position = format.width - 1; position >= 0; --position) {
    text += (bits >> position & 1) != 0 ? '1' : '0';
    const bool ends_field = position == format.width - 1 || position == fraction_end ||
                            position == format.width - 1 - format.exponent_bits ||
                            position == format.padding_bits;
    text += ends_field && position > 0 && !format.is_integer() ? " " : "";
  }
  return text;
}

SpeltRow spelt(const BitRow& row) {
  const auto bits = from_hex(row.bits);
  if (row.format == nullptr || !bits || *bits > low_bits(row.format->width)) {
    return {};
  }
  auto marks = bit_fields(*row.format, *bits ^ from_hex(row.against).value_or(*bits));
  for (char& mark : marks) {
    mark = mark == '1' ? '^' : ' ';
  }
  return {to_decimal(*row.format, *bits), bit_fields(*row.format, *bits), marks};
}

}  // namespace ulpscope
