#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/commands/diff/record/plots.h"
#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/spread.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

/// The bits of A and B at one place.
Card element_card(const DiffResult& result, const DiffElement& element) {
  const Format* format = find_any_format(result.format);
  return {fmt::format("{} at {}", label_of(result), position_text(element)),
          {},
          {{"A", format, element.a, element.b}, {"B", format, element.b, element.a}}};
}

std::string heading_of(const DiffResult& result) {
  std::string state = "equal";
  if (result.differing > 0) {
    state = differing_text(result.differing, result.elements);
  } else if (!result.passed) {
    state = "equal where it could be read";
  } else if (result.identical == result.elements) {
    state = "identical";
  }
  if (result.failing > 0 && result.failing < result.differing) {
    state += fmt::format(", and {} of them fail{}", with_commas(result.failing),
                         result.failing == 1 ? "s" : "");
  }
  return fmt::format("{}: {} ({}{})", label_of(result), state,
                     result.shape.size() > 1 ? shape_text(result.shape) + " of " : "",
                     printable(result.format));
}

Cell position_cell(const DiffResult& result, const DiffElement& element) {
  Cell cell(position_text(element));
  cell.cards = [&result, &element] { return std::vector{element_card(result, element)}; };
  return cell;
}

Sheet special_sheet(const DiffResult& result) {
  Sheet sheet{"", "<><cc", {"Special difference", "Values", "First at", "A", "B"}};
  for (const auto& [kind, count, witness] : result.deviations) {
    const auto shown = [&, are_nans = kind == "nan-payload"](const std::string& hex) {
      return are_nans ? printable(hex) : value_text(result, hex);
    };
    sheet.rows.push_back({deviation_text(kind), with_commas(count), position_cell(result, witness),
                          shown(witness.a), shown(witness.b)});
  }
  return sheet;
}

/// The distances from 2^low up to 2^high.
std::string distance_range(int low, int high) {
  if (high > 20) {
    return fmt::format("2^{} to 2^{}", low, high);
  }
  return high == 1
             ? "1"
             : ulps_text(std::ldexp(1.0, low)) + " to " + ulps_text(std::ldexp(1.0, high) - 1);
}

/// Ranges of distances with their counts, beginning with the identical values.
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
    rows.emplace_back(distance_range(low, high), count);
  }
  return rows;
}

Sheet histogram_sheet(const DiffResult& result) {
  constexpr double longest_bar = 40;
  const auto all = static_cast<double>(std::max<std::uint64_t>(result.elements, 1));
  Sheet sheet{"", ">>c", {"ULPs apart", "Values", ""}};
  for (const auto& [range, count] : histogram_rows(result)) {
    const double share = std::min(1.0, static_cast<double>(count) / all);
    sheet.rows.push_back(
        {range, with_commas(count),
         std::string(static_cast<std::size_t>(std::ceil(share * longest_bar)), '#')});
  }
  return sheet;
}

std::vector<Block> plots_of(const DiffResult& result, bool has_map) {
  std::vector<Block> plots;
  if (auto map = has_map ? map_plot(result) : std::nullopt) {
    plots.emplace_back(std::move(*map));
  }
  if (!result.histogram.empty()) {
    std::vector<Bar> bins;
    for (const auto& [range, count] : histogram_rows(result)) {
      bins.push_back({range, {static_cast<double>(count)}});
    }
    plots.emplace_back(histogram_plot("How far apart the values of '" + label_of(result) + "' are",
                                      "ULPs apart", {"values"}, bins));
  }
  return plots;
}

/// The upper limit of a bin of the histogram, which is one less than a power of two.
std::string bin_limit_text(double limit) {
  return limit < 0x1p20 ? ulps_text(limit) : fmt::format("2^{}", std::ilogb(limit + 1));
}

FactList difference_facts(const DiffResult& result) {
  FactList list{""};
  if (const auto& first = result.first_failure) {
    list.facts.emplace_back(result.tolerance.is_given() ? "First failure" : "First difference",
                            result.format == "string"
                                ? "at " + position_text(*first)
                                : fmt::format("{} against {}, at {}", value_text(result, first->a),
                                              value_text(result, first->b), position_text(*first)));
  }
  if (!result.worst_absolute) {
    return list;
  }
  list.facts.emplace_back(
      "Largest difference",
      fmt::format("{}, at {}{}", figure(result.max_absolute_error),
                  position_text(*result.worst_absolute),
                  result.scale > 0 ? "; the largest value is " + figure(result.scale) : ""));
  list.facts.emplace_back(
      "Relative difference",
      fmt::format("up to {} of the larger of the two values", figure(result.max_relative_error)));
  const double typical = typical_distance(result);
  list.facts.emplace_back(
      holds_floats(result) ? "ULPs apart" : "Steps apart",
      "up to " + ulps_text(result.max_ulp_distance) +
          (typical < result.max_ulp_distance
               ? "; at least half of the differences are within " + bin_limit_text(typical)
               : ""));
  return list;
}

FactList tolerance_and_notes(const DiffResult& result) {
  FactList list{
      "", {{"Tolerance", result.tolerance.is_given() ? tolerance_text(result.tolerance) : "none"}}};
  for (const auto& note : result.notes) {
    list.facts.emplace_back("Note", printable(note));
  }
  return list;
}

Sheet worst_sheet(const DiffResult& result) {
  Sheet sheet{"", "<cc>>", {"Most ULPs apart at", "A", "B", "ULPs", "Difference"}};
  for (const DiffElement& element : result.worst_elements) {
    const auto shown = [&](const std::string& hex) {
      // The bits of a wider format would not fit the line, nor would any beside a line and column.
      const bool has_room = hex.size() <= 10 && !element.a_place && !element.b_place;
      return (has_room ? printable(hex) + " " : "") + value_text(result, hex);
    };
    sheet.rows.push_back({position_cell(result, element), shown(element.a), shown(element.b),
                          ulps_text(element.ulp_distance.value_or(0)),
                          figure(element.absolute_error.value_or(0))});
  }
  return sheet;
}

Sheet reference_sheet(const ReferenceComparison& ref) {
  Sheet sheet{"",
              "<>>>>>",
              {"Against the reference", "Nearer at", "Largest error", "Largest in ULPs",
               "Mean in ULPs", "Wrong NaN or infinity"}};
  for (const auto& [label, side] : {std::pair{"A", ref.a}, {"B", ref.b}}) {
    const bool is_nearer = ref.nearer == lower_case(label);
    sheet.rows.push_back({is_nearer ? Cell(fmt::format("{} (nearer)", label), Tone::good) : label,
                          counted(side.nearer, "value"), figure(side.max_absolute_error),
                          figure(side.max_ulp_error), figure(side.mean_ulp_error),
                          with_commas(side.class_changes)});
  }
  if (ref.a.class_changes + ref.b.class_changes == 0) {
    sheet.drop_column(sheet.header.size() - 1);
  }
  return sheet;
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

std::vector<Block> blocks_of(const DiffResult& result, const VariableLayout& layout) {
  const Shown tables = layout.is_alone ? Shown::open : Shown::detail;
  const Shown specials = count_of(result, "class-change") > 0 ? Shown::open : tables;
  std::vector<Block> blocks{difference_facts(result),
                            Section{"", {special_sheet(result)}, specials}};
  if (layout.has_assessment && concern_of(result) > 0) {
    blocks.insert(blocks.begin(), Section{"", {assessment_of(result)}, Shown::detail});
  }
  if (!result.histogram.empty()) {
    const Section in_text{"", {histogram_sheet(result)}, Shown::text_only};
    blocks.emplace_back(Section{"", {in_text}, Shown::detail});
  }
  Section on_page{"", {tolerance_and_notes(result)}, Shown::page_only};
  if (result.first_failure && result.format != "string") {
    on_page.blocks.emplace_back(Section{"The first failure, bit by bit",
                                        {element_card(result, *result.first_failure)},
                                        Shown::folded});
  }
  on_page.make_blocks = [&result, has_map = layout.has_map] { return plots_of(result, has_map); };
  blocks.emplace_back(std::move(on_page));
  blocks.emplace_back(Section{"", {worst_sheet(result)}, tables});
  if (result.ref) {
    blocks.emplace_back(Section{"", {reference_sheet(*result.ref)}, tables});
  }
  if (result.noise) {
    blocks.emplace_back(Statement{Tone::plain, noise_text(result, *result.noise)});
  }
  for (const DiffHint& hint : result.hints) {
    // The next steps give that one, if it matters.
    const Shown shown = &hint == widening_hint_of(result) ? Shown::detail : Shown::open;
    blocks.emplace_back(Statement{Tone::notable, "Hint: " + printable(hint.text), {}, {}, shown});
  }
  return blocks;
}

}  // namespace

Section variable_section(const DiffResult& result, const VariableLayout& layout) {
  Section section{heading_of(result), blocks_of(result, layout), layout.shown};
  // A title with nothing under it would be left out of the terminal.
  if (result.differing == 0 && result.deviations.empty() && !result.ref && !result.noise) {
    section.blocks.insert(section.blocks.begin(),
                          Statement{Tone::plain, std::exchange(section.title, "")});
  }
  return section;
}

}  // namespace ulpscope::diff
