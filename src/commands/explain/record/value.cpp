#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/commands/explain/record/answer.h"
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

std::string power_of_two(int exponent) {
  return fmt::format("2^{} = {}", exponent, with_digits(Real::scaled(false, 1, exponent), 6));
}

std::string error_text(const StoredValue& value) {
  if (value.error) {
    return (value.error->starts_with('-') ? "" : "+") + *value.error;
  }
  return value.delivery.decision == "exact" ? "0" : rounding_words(value.delivery);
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
                          {"", meaning_of_fields(format, bits)},
                          {"class", stored.category},
                          {"value", digits(stored.decimal)}};
  if (value.is_finite_nonzero() && !format.is_integer()) {
    facts.emplace_back("shortest",
                       shortest_decimal(format, bits) + ", which reads back as these bits");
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
    facts.emplace_back("ULP", power_of_two(*stored.ulp_exponent) + ", the worth of the last bit");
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
    all.emplace_back("precision", fmt::format("{} bits, or {:.1f} digits; the gap above 1 is {}",
                                              format.precision, format.precision * 0.30103,
                                              power_of_two(-format.fraction_bits)));
  }
  return all;
}

Sheet values_by_format(const Record& record) {
  Sheet sheet{"", "<><<>>", {"format", "bits", "value", "class", "error", "error in ULPs"}};
  for (const auto& value : record.workings.values) {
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

/// The stored value, or for a format alone its 1.
Section flipping_section(const Record& record, std::size_t index) {
  const Format& format = any_format_named(record.formats[index].format);
  const auto& values = record.workings.values;
  if (values.empty()) {
    return for_flipping("1", format, to_hex(format, encode(format, Real::scaled(false, 1))));
  }
  return for_flipping(values[index].name, format, values[index].delivery.bits);
}

std::vector<Block> format_blocks(const Record& record, std::size_t index) {
  const FormatFacts& facts = record.formats[index];
  const Format& format = any_format_named(facts.format);
  const auto& values = record.workings.values;
  std::vector<Block> blocks;
  if (index > 0) {
    blocks.emplace_back(flipping_section(record, index));
  }
  if (values.empty()) {
    blocks.emplace_back(FactList{"", format_facts(facts), true});
  } else {
    const StoredValue& value = values[index];
    for (const Shown shown : {Shown::brief, Shown::detail}) {
      blocks.emplace_back(deferred("", shown, [&, shown] {
        auto list = value_facts(value, record.request.rounding, shown == Shown::detail);
        std::ranges::move(format_facts(facts), std::back_inserter(list));
        return std::vector<Block>{FactList{"", std::move(list), true}};
      }));
    }
    blocks.emplace_back(Section{"", {neighbour_card(format, value)}, Shown::page_only});
  }
  if (!facts.edges.empty()) {
    blocks.emplace_back(edge_sheet(record, facts));
  } else if (format.width <= 8) {
    constexpr int most_exponent_bits = 4;  // With more, the list would not fit a screen.
    const Shown shown = format.exponent_bits <= most_exponent_bits ? Shown::open : Shown::detail;
    blocks.emplace_back(deferred("", values.empty() ? shown : Shown::page_only,
                                 [&format] { return std::vector<Block>{all_values(format)}; }));
  }
  return blocks;
}

Sheet limits_by_format(const Record& record) {
  Sheet sheet{"", "<<>>", {"format", "layout", "lowest", "largest"}};
  for (const FormatFacts& facts : record.formats) {
    const Format& format = any_format_named(facts.format);
    sheet.rows.push_back({facts.format, describe_layout(facts.format),
                          to_decimal(format, *from_hex(facts.lowest)),
                          to_decimal(format, *from_hex(facts.largest))});
  }
  return sheet;
}

}  // namespace

void add_formats(Document& document, const Record& record, int brevity) {
  const auto& values = record.workings.values;
  const auto count = record.formats.size();
  const bool are_all_open = brevity == 0 && (!record.request.formats.empty() || count <= 2);
  document.verdict = answer_on_formats(record);
  if (std::ranges::any_of(values,
                          [](const StoredValue& value) { return value.error.has_value(); })) {
    document.scope = {meaning_of_ulp};
  }
  if (const auto doubt = doubt_about_digits(record); !doubt.empty()) {
    document.findings.push_back({Tone::notable, doubt});
  }
  document.sections.push_back(flipping_section(record, 0));
  document.sections.back().is_picture = true;
  const auto subject = values.empty() ? "" : brief(values.front().name) + " in ";
  for (std::size_t index = 0; index < count; ++index) {
    const auto& name = record.formats[index].format;
    const bool is_open = are_all_open || (index == 0 && (brevity < 2 || count == 1));
    document.sections.push_back(
        deferred(fmt::format("{}{} ({})", subject, name, describe_layout(name)),
                 is_open ? Shown::open : Shown::folded,
                 [&record, index] { return format_blocks(record, index); }));
    // The table follows the last section that is open.
    if (count > 1 && index == (are_all_open ? count - 1 : 0)) {
      auto table = values.empty() ? limits_by_format(record) : values_by_format(record);
      if (!are_all_open && !record.request.formats.empty()) {
        table.note = "--detail shows each format in full.";
      }
      document.sections.push_back(
          {"In each format", {std::move(table)}, are_all_open ? Shown::detail : Shown::open});
      document.sections.back().is_titled_in_terminal = false;
    }
  }
  if (!values.empty() && brevity == 0 && record.request.targets.empty()) {
    const auto advice = next_step("To flip these bits one by one, write a page and open it:",
                                  command_with(record.request, {"--html", "bits.html"}));
    document.next_steps = {Section{"", {advice}, Shown::brief}};
  }
}

}  // namespace ulpscope::explain
