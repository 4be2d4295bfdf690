#include "src/commands/diff/assessment/precision.h"

#include <charconv>
#include <set>

#include "src/arrays/text/number.h"

namespace ulpscope::diff {
namespace {

/// Whole numbers and halves also fit a narrow format, but use its last bit in one binade at most.
bool fills(const Format& narrow, const Values& values, double Value::* side) {
  std::set<int> binades;
  bool has_long_fraction = false;
  for (const Value& value : values) {
    const double own = value.*side;
    if (own == 0) {
      continue;
    }
    const int binade = std::ilogb(own);
    const int bits = 1 + std::max(binade, narrow.min_exponent) - std::ilogb(lowest_bit_of(own));
    if (bits > narrow.precision || binade > narrow.max_exponent) {
      return false;
    }
    if (bits == narrow.precision && binades.size() < 2) {
      binades.insert(binade);
    }
    has_long_fraction = has_long_fraction || (bits > 17 && own != std::floor(own));
  }
  return has_long_fraction || (binades.size() >= 2 && values.size() >= 16);
}

/// Whether each value is a binary32 number to as many digits as it shows.
bool may_spell_binary32(const Values& values, double Value::* side) {
  return std::ranges::all_of(values, [&](const Value& value) {
    const double own = value.*side;
    return own == 0 || std::abs(rounded_to(f32, own) - own) <= 1.001 * spelling_error(f64, own);
  });
}

struct SidePrecision {
  const Format* declared;
  const Format* seen;
  bool may_be_binary32 = false;
};

SidePrecision precision_of(const Compared& compared, const Side& side, double Value::* member) {
  const Format& common = compared.streams.format;
  const Format& own = *side.array.format;
  const Format* declared = !own.is_integer() && own.precision < common.precision ? &own : &common;
  const Values& values = compared.sample.data;
  for (const Format* narrow : {&bf16, &f16, &f32}) {
    if (narrow->precision < declared->precision && declared->precision >= f32.precision &&
        fills(*narrow, values, member)) {
      return {declared, narrow, true};
    }
  }
  if (!side.array.printing || *declared != f64 || compared.has_stated_format ||
      !may_spell_binary32(values, member)) {
    return {declared, declared};
  }
  // Only the digits beyond binary32's own are evidence.
  const auto is_telling = [&](const Value& value) {
    const double size = std::abs(value.*member);
    return size > 0 && spelling_error(f64, size) < 0x1p-26 * size;
  };
  return {declared, std::ranges::count_if(values, is_telling) >= 8 ? &f32 : declared, true};
}

}  // namespace

int digits_needed(const Format& format) {
  // IEEE 754-2019, 5.12.2.
  return 1 + static_cast<int>(std::ceil(format.precision * std::log10(2.0)));
}

double printing_error(const Side& side, double size) {
  const auto& printing = side.array.printing;
  if (!printing || printing->digits == Printing::exact || printing->digits == 0) {
    return 0;
  }
  const int leading = static_cast<int>(std::floor(std::log10(size)));
  return 0.5 * std::pow(10.0, std::max(leading - printing->digits + 1, printing->last_place));
}

double spelling_error(const Format& format, double value) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  constexpr auto style = std::chars_format::scientific;
  if (format.precision <= f32.precision) {
    std::to_chars(text.data(), end, static_cast<float>(value), style);
  } else {
    std::to_chars(text.data(), end, value, style);
  }
  char* const mark = std::find(text.data(), end, 'e');
  const auto digits = std::count_if(text.data(), mark, is_digit);
  return 0.5 * std::pow(10.0, std::strtol(mark + 1, nullptr, 10) - digits + 1);
}

Precision::Precision(const Compared& compared) {
  const auto a = precision_of(compared, compared.a, &Value::a);
  const auto b = precision_of(compared, compared.b, &Value::b);
  const bool is_a = a.seen->precision < b.seen->precision;
  format = is_a ? a.seen : b.seen;
  if (*format == f64 && a.may_be_binary32 && b.may_be_binary32) {
    format = &f32;
    is_assumed = true;
  } else if (a.seen != b.seen && !(*format == f32 && a.may_be_binary32 && b.may_be_binary32)) {
    coarser = is_a ? &compared.a : &compared.b;
    unexpected = format != a.declared && format != b.declared ? coarser : nullptr;
  }
}

}  // namespace ulpscope::diff
