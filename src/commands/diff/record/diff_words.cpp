#include "src/commands/diff/record/diff_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "reference/decimal.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

std::string place_text(const Place& place) {
  return fmt::format("line {} column {}", place.line, place.column);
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
  return printable(!result.file             ? result.name
                   : result.name == "array" ? *result.file
                                            : *result.file + ": " + result.name);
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
  const Format* format = result.format == i16.name   ? &i16
                         : result.format == u16.name ? &u16
                                                     : find_format(result.format);
  const auto bits = from_hex(hex);
  return format != nullptr && bits ? to_decimal(*format, *bits & low_bits(format->width)) : "";
}

std::string ulps_text(double ulps) {
  return ulps >= 0 && ulps < 1e15 ? with_commas(static_cast<unsigned long long>(ulps))
                                  : fmt::format("{:.3g}", ulps);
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
  return join(limits, " or ");
}

std::string figure(double value) { return fmt::format("{:.3g}", value); }

std::string deviation_text(const std::string& kind) {
  static const std::map<std::string, std::string> words{
      {"class-change", "NaN or infinity changed"},
      {"flushed-result", "subnormal flushed to zero"},
      {"signed-zero", "sign of zero"},
      {"nan-payload", "NaN's sign or payload (ignored)"}};
  return words.contains(kind) ? words.at(kind) : printable(kind);
}

std::vector<std::pair<std::string, std::uint64_t>> histogram_rows(const DiffResult& result) {
  std::vector<std::pair<std::string, std::uint64_t>> rows{{"identical", result.identical}};
  // Neighbouring bins are joined until they fit a dozen lines.
  const std::size_t step = (result.histogram.size() + 11) / 12;
  for (std::size_t first = 0; first < result.histogram.size(); first += step) {
    const auto last = std::min(first + step, result.histogram.size()) - 1;
    std::uint64_t count = 0;
    for (auto bin = first; bin <= last; ++bin) {
      count += result.histogram[bin].count;
    }
    const int low = std::clamp(result.histogram[first].ulp_bits, 1, 128) - 1;
    const int high = std::clamp(result.histogram[last].ulp_bits, 1, 128);
    rows.emplace_back(high == 1    ? "1"
                      : high <= 20 ? ulps_text(std::ldexp(1.0, low)) + " to " +
                                         ulps_text(std::ldexp(1.0, high) - 1)
                                   : fmt::format("2^{} to 2^{}", low, high),
                      count);
  }
  return rows;
}

std::string nearer_text(const ReferenceComparison& ref) {
  return ref.nearer == "a"   ? "A is nearer the reference."
         : ref.nearer == "b" ? "B is nearer the reference."
                             : "Neither is clearly nearer the reference.";
}

std::string noise_text(const DiffResult& result, const NoiseComparison& noise) {
  if (noise.differing == 0) {
    return result.differing == 0
               ? "The rerun repeats A exactly."
               : "The rerun repeats A exactly, so this difference is not run-to-run noise.";
  }
  return fmt::format(
      "The rerun differs from A in {}, by up to {} ULPs and {} absolute. B is {} that noise{}.",
      counted(noise.differing, "value"), ulps_text(noise.max_ulp_distance),
      figure(noise.max_absolute_error), noise.within ? "within" : "beyond",
      noise.max_absolute_error > 0
          ? fmt::format(": {} times as far",
                        figure(result.max_absolute_error / noise.max_absolute_error))
          : "");
}

std::string growth_text(const FolderSummary& folders) {
  std::string story;
  if (folders.first_difference) {
    story += "The results first part at " + printable(*folders.first_difference);
    story += folders.first_failure && folders.first_failure != folders.first_difference
                 ? ", and first fail at " + printable(*folders.first_failure) + ". "
                 : ". ";
  }
  if (const auto growth = folders.growth_per_file) {
    story += fmt::format(
        "From there the error against the scale changes by a factor of about {:.4g} from file to "
        "file.",
        *growth);
  }
  return story;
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
  auto text = fmt::format(
      "{} of {} {}", with_commas(result.failing),
      counted(result.elements, result.format == "string" ? "string" : "value"),
      !result.tolerance.is_given() || is_count
          ? (is_one ? "differs" : "differ")
          : fmt::format("{} beyond {}", is_one ? "is" : "are", tolerance_text(result.tolerance)));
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
