#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/commands/explain/rounding_wording.h"
#include "src/commands/explain/wording.h"
#include "src/output/bit_fields.h"
#include "src/output/label.h"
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
  if (!value.is_finite()) {
    return sign + (format.encoding == Encoding::nan_only ? "every other bit 1"
                   : value.is_infinite()                 ? "exponent all ones, fraction 0"
                   : value.is_signalling()
                       ? "exponent all ones, fraction not 0 with its first bit clear"
                       : "exponent all ones, first fraction bit set");
  }
  return sign + (field == 0 ? fmt::format("exponent field 0: no leading 1, and the scale 2^{}",
                                          format.min_exponent)
                            : fmt::format("exponent {} - {} = {}, a leading 1 before the fraction",
                                          field, 1 - format.min_exponent, value.exponent));
}

std::string shortened(const std::string& decimal, std::size_t most) {
  const auto end = std::min(decimal.find('e'), decimal.size());
  return end <= most + 3 ? decimal : decimal.substr(0, most) + "..." + decimal.substr(end);
}

std::string power_of_two(int exponent) {
  return fmt::format("2^{} = {}", exponent, with_digits(Real::scaled(false, 1, exponent), 6));
}

std::string error_text(const StoredValue& value) {
  return value.error ? (value.error->starts_with('-') ? "" : "+") + *value.error
         : value.delivery.decision == "exact" ? "0"
                                              : value.delivery.decision;
}

}  // namespace

std::string bits_and_value(const std::string& format, const std::string& bits) {
  return bits + "  " + to_decimal(*find_any_format(format), *from_hex(bits));
}

std::string describe_layout(const std::string& name) {
  const Format& format = any_format_named(name);
  if (format.is_integer()) {
    return fmt::format("{} bits, {}signed", format.width,
                       format.encoding == Encoding::signed_integer ? "" : "un");
  }
  return fmt::format("{} exponent bits, {} fraction bit{}{}", format.exponent_bits,
                     format.fraction_bits, format.fraction_bits == 1 ? "" : "s",
                     format.encoding == Encoding::nan_only ? ", no infinity"
                     : format.encoding == Encoding::finite ? ", no infinity or NaN"
                     : format.explicit_leading_bit         ? ", a stored leading bit"
                                                           : "");
}

Facts value_facts(const StoredValue& stored, const std::string& rounding, bool every_digit) {
  const Delivery& delivery = stored.delivery;
  const Format& format = any_format_named(delivery.format);
  const Bits bits = *from_hex(delivery.bits);
  const Real value = decode(format, bits);
  const auto digits = [&](const std::string& decimal) {
    return every_digit ? decimal : shortened(decimal, 64);
  };
  Facts facts{{"bits", delivery.bits},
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

Facts format_facts(const FormatFacts& facts) {
  const Format& format = any_format_named(facts.format);
  const auto short_form = [&](const std::string& bits) {
    return to_decimal(format, *from_hex(bits));
  };
  Facts all{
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

Rows values_by_format(const ExplainRecord& record) {
  Rows table{"<><<>>", {{"format", "bits", "value", "class", "error", "in ULPs"}}};
  for (const auto& value : record.values) {
    const auto& ulps = value.delivery.ulp_error;
    table.rows.push_back({value.delivery.format, value.delivery.bits, shortened(value.decimal, 30),
                          value.category, error_text(value),
                          value.error ? fmt::format("{:+.3g}", *ulps) : ""});
  }
  return table;
}

Rows all_values(const std::string& name) {
  const Format& format = any_format_named(name);
  Rows table{"<<", {{"exponent", "values, as the fraction counts up from 0"}}};
  for (Bits bits = 0; bits < format.sign_mask(); ++bits) {
    if ((bits & low_bits(format.fraction_bits)) == 0) {
      table.rows.push_back({split(bit_fields(format, bits))[1], ""});
    }
    table.rows.back()[1] +=
        (table.rows.back()[1].empty() ? "" : " ") + with_digits(decode(format, bits), 8);
  }
  return table;
}

Rows edge_rows(const ExplainRecord& record, const FormatFacts& facts) {
  const Format& format = any_format_named(facts.format);
  const auto number = [&](const std::optional<std::string>& bits, const char* otherwise) {
    return bits ? to_decimal(format, *from_hex(*bits)) : otherwise;
  };
  Rows table{">>>><" + std::string(record.environment.compilers.size(), '>'),
             {{"from f64", "cast in C", "saturating", "wrapping", "flags"}}};
  for (const auto& compiler : record.environment.compilers) {
    table.rows[0].push_back(labelled(compiler.target, compiler.origin));
  }
  for (const Edge& edge : facts.edges) {
    const Real input = value_of(f64, edge.input);
    const bool is_whole = input.is_finite_nonzero() && input.exponent < 70 &&
                          compare(round_to_integral(input, Rounding::zero), input) == 0;
    table.rows.push_back({is_whole ? exact_decimal(input) : to_decimal(f64, *from_hex(edge.input)),
                          number(edge.truncated, "undefined"), number(edge.saturated, ""),
                          number(edge.wrapped, "-"), edge.flags});
    for (const auto& result : edge.results) {
      table.rows.back().push_back(number(result, ""));
    }
  }
  return table;
}

Rows input_rows(const ExplainRecord& record) {
  Rows table{"<<<<", {{"input", "bits", "stored as", "error in storing"}}};
  for (const auto& value : record.values) {
    const auto& delivery = value.delivery;
    table.rows.push_back({value.name, delivery.bits, shortened(value.decimal, 40),
                          value.error                    ? signed_ulps(*delivery.ulp_error)
                          : delivery.decision == "exact" ? "none"
                                                         : delivery.decision});
  }
  return table;
}

}  // namespace ulpscope::explain
