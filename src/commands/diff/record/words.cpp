#include "src/commands/diff/record/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

std::string place_text(const Place& place) {
  return fmt::format("line {} column {}", place.line, place.column);
}

/// Null for strings.
const Format* format_of(const DiffResult& result) {
  for (const Format* only_in_files : {&i16, &u16}) {
    if (result.format == only_in_files->name) {
      return only_in_files;
    }
  }
  return find_format(result.format);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    const bool is_sequence = lead >= 0xc2 && lead <= 0xf4 && text.size() >= length &&
                             std::ranges::all_of(text.substr(1, length - 1),
                                                 [](char byte) { return (byte & 0xc0) == 0x80; });
    shown += is_sequence ? std::string(text.substr(0, length)) : excerpt(text.substr(0, 1));
    text.remove_prefix(is_sequence ? length : 1);
  }
  return shown;
}

std::string label_of(const DiffResult& result) {
  if (!result.file) {
    return printable(result.name);
  }
  return printable(result.name == "array" ? *result.file : *result.file + ": " + result.name);
}

std::string position_text(const DiffElement& element) {
  auto text =
      fmt::format("[{}]{}", fmt::join(element.index, ","), element.part ? "." + *element.part : "");
  const auto& a = element.a_place;
  const auto& b = element.b_place;
  if (a && b && place_text(*a) != place_text(*b)) {
    return fmt::format("{} {} (B: {}:{})", text, place_text(*a), b->line, b->column);
  }
  return a || b ? text + " " + place_text(a ? *a : *b) : text;
}

std::string value_text(const DiffResult& result, const std::string& hex) {
  const Format* format = format_of(result);
  const auto bits = from_hex(hex);
  return format != nullptr && bits ? to_decimal(*format, *bits & low_bits(format->width)) : "";
}

double magnitude_of(const DiffResult& result, const std::string& hex) {
  const Format* format = format_of(result);
  const auto bits = from_hex(hex);
  return format != nullptr && bits
             ? std::abs(to_double(decode(*format, *bits & low_bits(format->width))))
             : 0;
}

bool holds_floats(const DiffResult& result) {
  const Format* format = format_of(result);
  return format != nullptr && !format->is_integer();
}

bool has_scale(const DiffResult& result) {
  return result.scale > 0 && std::isfinite(result.scale) &&
         result.max_absolute_error / result.scale <= result.max_relative_error * 1.001;
}

std::uint64_t count_of(const DiffResult& result, std::string_view kind) {
  const auto found = std::ranges::find(result.deviations, kind, &DiffDeviation::kind);
  return found == result.deviations.end() ? 0 : found->count;
}

bool has_hint(const DiffResult& result, std::string_view kind) {
  return std::ranges::count(result.hints, kind, &DiffHint::kind) > 0;
}

int concern_of(const DiffResult& result) {
  constexpr std::array rising{rounding_sized, unclear, beyond_rounding};
  const auto* found = std::ranges::find(rising, result.assessment.value_or(""));
  return found == rising.end() ? 0 : static_cast<int>(found - rising.begin()) + 1;
}

const DiffResult* result_at_jump(const Record& record) {
  const auto& series = record.series;
  return series && series->jump && series->jump->result < record.results.size()
             ? &record.results[series->jump->result]
             : nullptr;
}

const DiffHint* widening_hint_of(const DiffResult& result) {
  const auto found = std::ranges::find(result.hints, "widened", &DiffHint::kind);
  return found == result.hints.end() ? nullptr : &*found;
}

std::string ulps_text(double ulps) {
  return ulps >= 0 && ulps < 1e15 ? with_commas(static_cast<unsigned long long>(ulps))
                                  : fmt::format("{:.3g}", ulps);
}

const char* option_for(std::optional<double> Tolerance::* limit) {
  for (const auto& [member, option] : {std::pair{&Tolerance::max_ulp, "--max-ulp"},
                                       {&Tolerance::abs, "--abs"},
                                       {&Tolerance::rel, "--rel"},
                                       {&Tolerance::rtol, "--rtol"},
                                       {&Tolerance::atol, "--atol"}}) {
    if (member == limit) {
      return option;
    }
  }
  return "--ref-factor";
}

std::string tolerance_text(const Tolerance& tolerance) {
  std::vector<std::string> limits;
  for (const auto& [limit, unit] :
       {std::pair{tolerance.max_ulp, tolerance.max_ulp == 1 ? "ULP" : "ULPs"},
        {tolerance.abs, "absolute"},
        {tolerance.rel, "relative"}}) {
    if (limit) {
      limits.push_back(fmt::format("{} {}", *limit, unit));
    }
  }
  if (tolerance.rtol || tolerance.atol) {
    limits.push_back(fmt::format("atol {} + rtol {} times |B|", tolerance.atol.value_or(0),
                                 tolerance.rtol.value_or(0)));
  }
  if (tolerance.ref_factor) {
    limits.push_back(
        fmt::format("{} times A's largest error against the reference in values of like size",
                    *tolerance.ref_factor));
  }
  return join(limits, " or ");
}

std::string differing_text(std::uint64_t differing, std::uint64_t values) {
  return fmt::format("{} of {} differ{}", with_commas(differing), counted(values, "value"),
                     differing == 1 ? "s" : "");
}

std::string figure(double value) { return fmt::format("{:.3g}", value); }

std::string amount_text(double amount) {
  if (!(amount >= 10 && amount < 1e9)) {
    return fmt::format(fmt::runtime(amount >= 0.1 && amount < 10 ? "{:.1f}" : "{:.2g}"), amount);
  }
  const double last_digit = std::pow(10, std::floor(std::log10(amount)) - 1);
  return ulps_text(std::round(amount / last_digit) * last_digit);
}

std::string share_text(double share) {
  return share >= 1e-3 ? figure(100 * share) + "%" : figure(share);
}

std::string deviation_text(const std::string& kind) {
  static const std::map<std::string, std::string> words{
      {"class-change", "NaN or infinity in one file only"},
      {"flushed-result", "subnormal flushed to zero"},
      {"signed-zero", "sign of zero"},
      {"nan-payload", "other bits of a NaN (ignored)"}};
  return words.contains(kind) ? words.at(kind) : printable(kind);
}

std::string some_of(std::vector<std::string> names) {
  const auto all = names.size();
  names.resize(std::min<std::size_t>(all, 8));
  return join(names, ", ") +
         (all > names.size() ? fmt::format(" and {} more", all - names.size()) : "");
}

std::string failure_text(const DiffResult& result) {
  const bool is_one = result.failing == 1;
  const auto& first = result.first_failure;
  // Whole numbers in text may fail within the limit on ULPs.
  const bool is_count =
      first && first->ulp_distance && first->ulp_distance <= result.tolerance.max_ulp;
  auto text = fmt::format("{} of {} ", with_commas(result.failing),
                          counted(result.elements, result.format == "string" ? "string" : "value"));
  if (!result.tolerance.is_given() || is_count) {
    text += is_one ? "differs" : "differ";
  } else {
    text += fmt::format("{} beyond {}", is_one ? "is" : "are", tolerance_text(result.tolerance));
  }
  if (first) {
    text += (is_one ? ", at " : ", first at ") + position_text(*first);
    if (result.format != "string") {
      text += fmt::format(": {} against {}", value_text(result, first->a),
                          value_text(result, first->b));
    }
  }
  return text;
}

}  // namespace ulpscope::diff
