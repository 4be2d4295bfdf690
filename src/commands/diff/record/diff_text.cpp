#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "src/commands/diff/record/diff_words.h"
#include "src/output/layout.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

constexpr std::size_t most_rows = 20;
constexpr std::size_t most_in_full = 3;

std::string paragraph(const std::string& text) { return wrapped(text, "  ", "    "); }

std::string hint_lines(const std::vector<DiffHint>& hints) {
  std::string text;
  for (const auto& hint : hints) {
    text += paragraph("Hint: " + printable(hint.text));
  }
  return text;
}

std::string deviation_table(const DiffResult& result) {
  Table table("<<><");
  for (const auto& [kind, count, witness] : result.deviations) {
    const auto shown = [&, is_nan = kind == "nan-payload"](const std::string& hex) {
      return is_nan ? printable(hex) : value_text(result, hex);
    };
    table.add({"", deviation_text(kind), with_commas(count),
               fmt::format("{}at {}: {} against {}", count > 1 ? "first " : "",
                           position_text(witness), shown(witness.a), shown(witness.b))});
  }
  return table.text();
}

std::string histogram_table(const DiffResult& result) {
  constexpr double longest_bar = 40;
  Table table("<>><");
  table.add({"", "ULPs apart", "values", ""});
  const auto add = [&](const std::string& range, std::uint64_t count) {
    const double share =
        std::min(1.0, static_cast<double>(count) /
                          static_cast<double>(std::max<std::uint64_t>(result.elements, 1)));
    table.add({"", range, with_commas(count),
               std::string(static_cast<std::size_t>(std::ceil(share * longest_bar)), '#')});
  };
  for (const auto& [range, count] : histogram_rows(result)) {
    add(range, count);
  }
  return table.text();
}

std::string largest_table(const DiffResult& result) {
  Table table("<<<<");
  table.add({"", "Largest distance", ulps_text(result.max_ulp_distance),
             result.max_ulp_distance == 1 ? "ULP" : "ULPs"});
  table.add({"", "Largest absolute error", figure(result.max_absolute_error),
             result.worst_absolute ? "at " + position_text(*result.worst_absolute) : ""});
  table.add({"", "Largest relative error", figure(result.max_relative_error), ""});
  if (result.scale > 0) {
    table.add({"", "Against the scale", figure(result.max_scaled_error),
               "of the largest magnitude, " + figure(result.scale)});
  }
  return table.text();
}

std::string worst_table(const DiffResult& result) {
  Table table("<<<<>>");
  table.add({"", "Worst at", "A", "B", "ULPs", "absolute"});
  for (const auto& element : result.worst_elements) {
    // The bits of wider formats would not fit the line.
    const auto shown = [&](const std::string& hex) {
      return (hex.size() <= 10 && !element.a_place && !element.b_place ? printable(hex) + " "
                                                                       : "") +
             value_text(result, hex);
    };
    table.add({"", position_text(element), shown(element.a), shown(element.b),
               ulps_text(element.ulp_distance.value_or(0)),
               figure(element.absolute_error.value_or(0))});
  }
  return table.text();
}

std::string reference_lines(const ReferenceComparison& ref) {
  Table table("<<>>>>>");
  table.add({"", "", "nearer at", "max ULP error", "mean", "max absolute", "class changes"});
  for (const auto& [label, side] : {std::pair{"A", ref.a}, {"B", ref.b}}) {
    table.add({"", label, with_commas(side.nearer), figure(side.max_ulp_error),
               figure(side.mean_ulp_error), figure(side.max_absolute_error),
               with_commas(side.class_changes)});
  }
  return paragraph(nearer_text(ref)) + table.text();
}

std::string in_full(const DiffResult& result) {
  auto text = fmt::format(
      "{}: {} {}, {}\n", label_of(result), shape_text(result.shape), printable(result.format),
      result.differing > 0
          ? fmt::format("{} of {} differ{}", with_commas(result.differing),
                        counted(result.elements, "value"), result.differing == 1 ? "s" : "")
      : !result.passed                      ? "equal where it could be read"
      : result.identical == result.elements ? "identical"
                                            : "equal");
  std::vector<std::string> parts{deviation_table(result)};
  if (!result.histogram.empty()) {
    parts.insert(parts.end(),
                 {histogram_table(result), largest_table(result), worst_table(result)});
  }
  parts.push_back(result.ref ? reference_lines(*result.ref) : "");
  parts.push_back(result.noise ? paragraph(noise_text(result, *result.noise)) : "");
  parts.push_back(hint_lines(result.hints));
  std::erase(parts, "");
  return text + join(parts, "\n");
}

const char* verdict_word(bool passed, std::uint64_t differing) {
  return !passed ? "FAIL" : differing > 0 ? "within tolerance" : "same";
}

/// The failing first and then the differing, each with the largest error first.
std::vector<const DiffResult*> by_interest(const std::vector<DiffResult>& results) {
  std::vector<const DiffResult*> order;
  for (const auto& result : results) {
    order.push_back(&result);
  }
  std::ranges::sort(order, {}, [](const DiffResult* result) {
    return std::tuple(result->passed, result->differing == 0, result->deviations.empty(),
                      -result->max_scaled_error, result);
  });
  return order;
}

std::string variable_table(const DiffRecord& record, bool detail) {
  auto order = by_interest(record.results);
  order.resize(detail ? order.size() : std::min(order.size(), most_rows));
  std::ranges::sort(order);
  Table table("<<<>>><");
  table.add({"variable", "shape", "type", "differing", "max ULPs", "error/scale", ""});
  for (const DiffResult* result : order) {
    std::string verdict = verdict_word(result->passed, result->differing);
    verdict += result->ref && result->ref->nearer != "neither"
                   ? (result->ref->nearer == "a" ? ", A nearer" : ", B nearer")
                   : "";
    verdict += result->noise && result->differing > 0
                   ? (result->noise->within ? ", within noise" : ", beyond noise")
                   : "";
    table.add({label_of(*result), shape_text(result->shape), printable(result->format),
               with_commas(result->differing), ulps_text(result->max_ulp_distance),
               figure(result->max_scaled_error), verdict});
  }
  if (order.size() < record.results.size()) {
    table.add({fmt::format("and {} with smaller differences or none (--detail shows all)",
                           with_commas(record.results.size() - order.size()))});
  }
  return table.text();
}

std::string folder_table(const FolderSummary& folders, bool detail) {
  Table table("<>>>><<");
  table.add({"file", "values", "differing", "max ULPs", "error/scale", "", ""});
  const auto& files = folders.files;
  const std::size_t step = detail ? 1 : 1 + files.size() / (most_rows + 1);
  for (std::size_t index = 0; index < files.size(); ++index) {
    const FileSummary& file = files[index];
    if (index % step == 0 || index + 1 == files.size() || file.file == folders.first_difference ||
        file.file == folders.first_failure) {
      if (file.elements == 0) {
        table.add({printable(file.file), "-", "-", "-", "-", "", "not compared"});
        continue;
      }
      // One mark for each power of ten above binary64's last place.
      const double decades = file.max_scaled_error > 0
                                 ? std::clamp(std::log10(file.max_scaled_error) + 17, 1.0, 18.0)
                                 : 0;
      table.add({printable(file.file), with_commas(file.elements), with_commas(file.differing),
                 ulps_text(file.max_ulp_distance), figure(file.max_scaled_error),
                 std::string(static_cast<std::size_t>(decades), '#'),
                 verdict_word(file.passed, file.differing)});
    }
  }
  std::string story = step > 1
                          ? fmt::format("One file in {} of {} is listed (--detail shows all). ",
                                        step, with_commas(files.size()))
                          : "";
  story += growth_text(folders);
  return table.text() + (story.empty() ? "" : "\n" + wrapped(story, "", ""));
}

std::vector<const DiffResult*> shown_in_full(const DiffRecord& record, bool detail) {
  auto order = by_interest(record.results);
  if (record.results.size() > 1 || record.folders) {
    std::erase_if(order, [&](const DiffResult* result) {
      return result->identical == result->elements || result->format == "string" ||
             (!detail && record.folders && result->file != record.folders->first_difference &&
              result->file != record.folders->first_failure);
    });
  }
  order.resize(detail ? order.size() : std::min(order.size(), most_in_full));
  std::ranges::sort(order);
  return order;
}

std::string listed(std::vector<std::string> lines, bool detail) {
  if (const auto count = lines.size(); !detail && count > most_rows / 2) {
    lines.resize(most_rows / 2);
    lines.push_back(
        fmt::format("and {} more (--detail shows all)\n", with_commas(count - lines.size())));
  }
  return join(lines, "");
}

std::string note_lines(const DiffRecord& record, bool detail) {
  std::vector<std::string> lines;
  for (const auto& note : record.notes) {
    lines.push_back(wrapped(printable(note) + ".", "Note: "));
  }
  std::map<std::string, std::vector<std::string>> labels;
  for (const auto& result : record.results) {
    for (const auto& note : result.notes) {
      labels[note].push_back(label_of(result));
    }
  }
  for (const auto& [note, names] : labels) {
    const auto which = names.size() == record.results.size() ? ""
                       : names.size() > 3 ? counted(names.size(), "variable") + ": "
                                          : join(names, ", ") + ": ";
    lines.push_back(wrapped(which + printable(note) + ".", "Note: "));
  }
  return listed(lines, detail);
}

std::string verdict_lines(const DiffRecord& record, bool detail) {
  std::vector<std::string> lines;
  std::uint64_t values = 0;
  std::uint64_t differing = 0;
  std::uint64_t identical = 0;
  // What kept the job from being done goes to standard error.
  for (const auto& problem : record.problems) {
    if (!problem.is_shortfall()) {
      lines.push_back(wrapped(printable(problem.message), "FAIL: ") + hint_lines(problem.hints));
    }
  }
  for (const auto& result : record.results) {
    values += result.elements;
    differing += result.differing;
    identical += result.identical;
    if (result.failing > 0) {
      lines.push_back(
          wrapped((record.results.size() > 1 ? label_of(result) + ": " : "") + failure_text(result),
                  "FAIL: "));
    }
  }
  if (!record.passed) {
    return lines.empty() ? "FAIL: the comparison is not complete\n" : listed(lines, detail);
  }
  return fmt::format("PASS: {}, {}\n", counted(values, "value"),
                     differing > 0 ? fmt::format("of which {} differ{} within the tolerance",
                                                 with_commas(differing), differing == 1 ? "s" : "")
                     : identical == values ? "all identical"
                                           : "identical but for the bits of NaNs");
}

}  // namespace

std::string record_as_text(const DiffRecord& record, bool detail) {
  std::vector<std::string> parts{
      fmt::format("A: {}\nB: {}\n", printable(record.request.a), printable(record.request.b))};
  if (record.folders) {
    parts.push_back(folder_table(*record.folders, detail));
  } else if (record.results.size() > 1) {
    parts.push_back(variable_table(record, detail));
  }
  for (const DiffResult* result : shown_in_full(record, detail)) {
    parts.push_back(in_full(*result));
  }
  parts.push_back(note_lines(record, detail) + verdict_lines(record, detail));
  return join(parts, "\n");
}

}  // namespace ulpscope::diff
