#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/commands/explain/record/sections.h"
#include "src/commands/explain/record/words.h"
#include "src/output/bit_fields.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

Real value_of(const Format& format, const std::string& bits) {
  return decode(format, *from_hex(bits));
}

std::string meaning_of(const Format& format, Bits bits) {
  const Real value = decode(format, bits);
  if (format.is_integer()) {
    return format.encoding == Encoding::signed_integer
               ? fmt::format("two's complement: the first bit is worth -2^{}", format.width - 1)
               : "unsigned";
  }
  const auto steps = steps_from_zero(format, bits);
  const auto field = static_cast<int>(steps >> format.fraction_bits);
  const auto sign = fmt::format("sign {}, ", value.negative ? '-' : '+');
  if (!value.is_finite() && format.encoding == Encoding::nan_only) {
    return sign + "every other bit 1";
  }
  if (value.is_infinite()) {
    return sign + "exponent all ones, fraction 0";
  }
  if (value.is_nan()) {
    return sign + (value.is_signalling()
                       ? "exponent all ones, fraction not 0 with its first bit clear"
                       : "exponent all ones, first fraction bit set");
  }
  return sign + (field == 0 ? fmt::format("exponent field 0: no leading 1, and the scale 2^{}",
                                          format.min_exponent)
                            : fmt::format("exponent {} - {} = {}, a leading 1 before the fraction",
                                          field, 1 - format.min_exponent, value.exponent));
}

std::string power_of_two(int exponent) {
  return fmt::format("2^{} = {}", exponent, with_digits(Real::scaled(false, 1, exponent), 6));
}

std::string error_text(const StoredValue& value) {
  if (value.error) {
    return (value.error->starts_with('-') ? "" : "+") + *value.error;
  }
  return value.delivery.decision == "exact" ? "0" : value.delivery.decision;
}

std::string describe_layout(const std::string& name) {
  const Format& format = any_format_named(name);
  if (format.is_integer()) {
    return fmt::format("{} bits, {}signed", format.width,
                       format.encoding == Encoding::signed_integer ? "" : "un");
  }
  auto text = fmt::format("{} exponent bits, {}", format.exponent_bits,
                          counted(format.fraction_bits, "fraction bit"));
  if (format.encoding == Encoding::nan_only) {
    text += ", no infinity";
  } else if (format.encoding == Encoding::finite) {
    text += ", no infinity or NaN";
  } else if (format.explicit_leading_bit) {
    text += ", a stored leading bit";
  }
  return text;
}

/// Long decimals are shortened unless `every_digit` is set.
std::vector<Fact> value_facts(const StoredValue& stored, const std::string& rounding,
                              bool every_digit) {
  const Delivery& delivery = stored.delivery;
  const Format& format = any_format_named(delivery.format);
  const Bits bits = *from_hex(delivery.bits);
  const Real value = decode(format, bits);
  const auto digits = [&](const std::string& decimal) {
    return every_digit ? decimal : shortened(decimal, 64);
  };
  std::vector<Fact> facts{{"bits", delivery.bits},
                          {"fields", bit_fields(format, bits)},
                          {"", meaning_of(format, bits)},
                          {"class", stored.category},
                          {"value", digits(stored.decimal)}};
  if (value.is_finite_nonzero() && !format.is_integer()) {
    facts.emplace_back("hex float", hex_float(value));
  }
  if (delivery.decision != "exact") {
    std::ranges::move(rounding_facts(delivery, rounding), std::back_inserter(facts));
    facts.emplace_back("flags", delivery.flags);
  }
  if (stored.error) {
    facts.emplace_back("error",
                       fmt::format("{} = {}, relative {:.3g}", error_text(stored),
                                   signed_ulps(*delivery.ulp_error), *stored.relative_error));
  } else if (delivery.decision == "exact" && value.is_finite()) {
    facts.emplace_back("error", "none");
  }
  if (stored.ulp_exponent && !format.is_integer()) {
    facts.emplace_back("ULP", power_of_two(*stored.ulp_exponent));
  }
  for (const auto& [label, next] :
       {std::pair{"next below", stored.below}, {"next above", stored.above}}) {
    if (next) {
      facts.emplace_back(label, *next + "  " + digits(exact_decimal(value_of(format, *next))));
    }
  }
  return facts;
}

std::vector<Fact> format_facts(const FormatFacts& facts) {
  const Format& format = any_format_named(facts.format);
  const auto short_form = [&](const std::string& bits) {
    return to_decimal(format, *from_hex(bits));
  };
  std::vector<Fact> all{
      {"range", fmt::format("{} to {}", short_form(facts.lowest), short_form(facts.largest))}};
  if (!format.is_integer()) {
    all.front().text += fmt::format("; normal from 2^{}, subnormal from 2^{}", format.min_exponent,
                                    format.min_exponent - format.fraction_bits);
    all.emplace_back("precision",
                     fmt::format("{} bits, or {:.1f} digits; the ULP at 1 is {}", format.precision,
                                 format.precision * 0.30103, power_of_two(-format.fraction_bits)));
  }
  return all;
}

Sheet values_by_format(const Record& record) {
  Sheet sheet{"", "<><<>>", {"format", "bits", "value", "class", "error", "in ULPs"}};
  for (const auto& value : record.values) {
    const auto& ulps = value.delivery.ulp_error;
    sheet.rows.push_back({value.delivery.format, value.delivery.bits, shortened(value.decimal, 30),
                          value.category, error_text(value),
                          value.error ? fmt::format("{:+.3g}", *ulps) : ""});
  }
  return sheet;
}

Sheet all_values(const Format& format) {
  Sheet sheet{"Every value that is not negative",
              "<<",
              {"exponent", "values, as the fraction counts up from 0"}};
  for (Bits bits = 0; bits < format.sign_mask(); ++bits) {
    if ((bits & low_bits(format.fraction_bits)) == 0) {
      sheet.rows.push_back({split(bit_fields(format, bits))[1], ""});
    }
    auto& values = sheet.rows.back()[1].text;
    values += (values.empty() ? "" : " ") + with_digits(decode(format, bits), 8);
  }
  return sheet;
}

Sheet edge_sheet(const Record& record, const FormatFacts& facts) {
  const Format& format = any_format_named(facts.format);
  const auto number = [&](const std::optional<std::string>& bits, const char* otherwise) {
    return bits ? to_decimal(format, *from_hex(*bits)) : otherwise;
  };
  Sheet sheet{"Conversions at the edges",
              ">>>><" + std::string(record.environment.compilers.size(), '>'),
              {"from f64", "cast in C", "saturating", "wrapping", "flags"}};
  sheet.note =
      "C truncates, and leaves the result undefined if that does not fit. Saturating takes the "
      "nearest limit, and 0 for NaN. Wrapping keeps the low bits, as narrowing an integer does.";
  for (const auto& compiler : record.environment.compilers) {
    sheet.header.push_back(labelled(compiler.target, compiler.origin));
  }
  for (const Edge& edge : facts.edges) {
    const Real input = value_of(f64, edge.input);
    const bool is_whole = input.is_finite_nonzero() && input.exponent < 70 &&
                          compare(round_to_integral(input, Rounding::zero), input) == 0;
    sheet.rows.push_back({is_whole ? exact_decimal(input) : to_decimal(f64, *from_hex(edge.input)),
                          number(edge.truncated, "undefined"), number(edge.saturated, ""),
                          number(edge.wrapped, "-"), edge.flags});
    for (const auto& result : edge.results) {
      sheet.rows.back().emplace_back(number(result, ""));
    }
  }
  return sheet;
}

Card neighbour_card(const Format& format, const StoredValue& value) {
  const auto& stored = value.delivery.bits;
  Card card{"The value between its neighbours"};
  for (const auto& [label, bits] :
       {std::pair{"next below", value.below}, {"stored", stored}, {"next above", value.above}}) {
    if (bits) {
      card.rows.push_back({label, &format, *bits, stored});
    }
  }
  return card;
}

std::vector<Block> format_blocks(const Record& record, std::size_t index) {
  const FormatFacts& facts = record.formats[index];
  const Format& format = any_format_named(facts.format);
  std::vector<Block> blocks;
  if (record.values.empty()) {
    blocks.emplace_back(FactList{"", format_facts(facts), true});
  } else {
    const StoredValue& value = record.values[index];
    blocks.emplace_back(Section{"", {neighbour_card(format, value)}, Shown::page_only});
    for (const Shown shown : {Shown::brief, Shown::detail}) {
      blocks.emplace_back(deferred("", shown, [&, shown] {
        auto list = value_facts(value, record.request.rounding, shown == Shown::detail);
        std::ranges::move(format_facts(facts), std::back_inserter(list));
        return std::vector<Block>{FactList{"", std::move(list), true}};
      }));
    }
  }
  if (!facts.edges.empty()) {
    blocks.emplace_back(edge_sheet(record, facts));
  } else if (format.width <= 8) {
    blocks.emplace_back(deferred("", record.values.empty() ? Shown::open : Shown::page_only,
                                 [&format] { return std::vector<Block>{all_values(format)}; }));
  }
  return blocks;
}

std::string format_summary(const Record& record, std::size_t index) {
  const FormatFacts& facts = record.formats[index];
  if (record.values.empty()) {
    return fmt::format("The range of {} is {}.", facts.format, format_facts(facts).front().text);
  }
  const StoredValue& value = record.values[index];
  return fmt::format("In {}, {} is stored {}as {}.", facts.format, value.name,
                     value.delivery.decision == "exact" ? "exactly, " : "",
                     value.decimal.size() <= 60 ? value.decimal : value.delivery.bits);
}

}  // namespace

void add_formats(Document& document, const Record& record) {
  const bool are_all_open = !record.request.formats.empty() || record.formats.size() <= 2;
  const auto subject = record.values.empty() ? "" : record.values.front().name + " in ";
  for (std::size_t index = 0; index < record.formats.size(); ++index) {
    const auto& name = record.formats[index].format;
    const bool is_open = are_all_open || index == 0;
    document.sections.push_back(
        deferred(fmt::format("{}{} ({})", subject, name, describe_layout(name)),
                 is_open ? Shown::open : Shown::folded,
                 [&record, index] { return format_blocks(record, index); }));
    if (is_open) {
      document.findings.push_back(on_page_only(Tone::plain, format_summary(record, index)));
    }
  }
  if (record.values.size() > 2) {
    Section table{
        "In each format", {values_by_format(record)}, are_all_open ? Shown::detail : Shown::open};
    table.is_titled_in_terminal = false;
    // The table follows the last section that is open.
    document.sections.insert(are_all_open ? document.sections.end() : document.sections.begin() + 1,
                             std::move(table));
  }
}

}  // namespace ulpscope::explain
