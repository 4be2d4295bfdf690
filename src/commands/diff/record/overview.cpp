#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

constexpr std::size_t most_terminal_rows = 12;
constexpr std::size_t most_unfolded_rows = 40;
constexpr const char* size_heading = "Difference / largest value";

Cell verdict_cell(bool passed, std::uint64_t differing) {
  if (!passed) {
    return {"FAIL", Tone::bad};
  }
  return differing > 0 ? Cell("within tolerance") : Cell("same", Tone::good);
}

/// The order of the record, except that the members of its series are in natural order.
void put_in_order(const Record& record, std::vector<const DiffResult*>& results) {
  const auto members = record.series ? record.series->results : std::vector<std::uint64_t>{};
  auto places = members;
  std::ranges::sort(places);
  std::map<std::uint64_t, std::uint64_t> moved;
  for (std::size_t index = 0; index < members.size(); ++index) {
    moved[members[index]] = places[index];
  }
  std::ranges::sort(results, {}, [&](const DiffResult* result) {
    const auto own = static_cast<std::uint64_t>(result - record.results.data());
    return moved.contains(own) ? moved.at(own) : own;
  });
}

Sheet variable_sheet(const Record& record, std::vector<const DiffResult*> results) {
  put_in_order(record, results);
  Sheet sheet{"",
              "<<<>>><",
              {"Variable", "Shape", "Type", "Differing", "Most ULPs", size_heading, "Result"}};
  for (const DiffResult* result : results) {
    Cell verdict = verdict_cell(result->passed, result->differing);
    if (count_of(*result, "class-change") > 0) {
      verdict.text += ", NaN or infinity";
    } else if (const int concern = concern_of(*result); concern > 0) {
      verdict.text += std::array{", rounding-sized", ", unclear", ", beyond rounding"}[concern - 1];
    }
    if (result->ref && result->ref->nearer != "neither") {
      verdict.text += result->ref->nearer == "a" ? ", A nearer" : ", B nearer";
    }
    if (result->noise && result->differing > 0) {
      verdict.text += result->noise->within ? ", within noise" : ", beyond noise";
    }
    sheet.rows.push_back({label_of(*result), shape_text(result->shape), printable(result->format),
                          with_commas(result->differing), ulps_text(result->max_ulp_distance),
                          figure(result->max_scaled_error), verdict});
  }
  return sheet;
}

/// One mark for each power of ten above binary64's last place.
std::string error_bar(double error) {
  const double decades = error > 0 ? std::clamp(std::log10(error) + 17, 1.0, 18.0) : 0;
  std::string bar(static_cast<std::size_t>(decades), '#');
  return bar;
}

/// Lists one file in `step`, and also the last, the first that differs and the first that fails.
Sheet file_sheet(const FolderSummary& folders, std::size_t step) {
  Sheet sheet{
      "", "<>>>>c<", {"File", "Values", "Differing", "Most ULPs", size_heading, "", "Result"}};
  for (std::size_t index = 0; index < folders.files.size(); ++index) {
    const FileSummary& file = folders.files[index];
    if (index % step != 0 && index + 1 != folders.files.size() &&
        file.file != folders.first_difference && file.file != folders.first_failure) {
      continue;
    }
    if (file.elements == 0) {
      sheet.rows.push_back({printable(file.file), "-", "-", "-", "-", "", "not compared"});
    } else {
      sheet.rows.push_back({printable(file.file), with_commas(file.elements),
                            with_commas(file.differing), ulps_text(file.max_ulp_distance),
                            figure(file.max_scaled_error), error_bar(file.max_scaled_error),
                            verdict_cell(file.passed, file.differing)});
    }
  }
  return sheet;
}

/// How prominent a table is where the terminal shows something shorter in its place.
Shown prominence_of_table(std::size_t rows) {
  return rows <= most_unfolded_rows ? Shown::detail : Shown::on_request;
}

}  // namespace

Section variable_overview(const Record& record, std::span<const DiffResult* const> by_interest) {
  const auto count = by_interest.size();
  auto whole =
      deferred(fmt::format("Every variable ({})", with_commas(count)), prominence_of_table(count),
               [&record, all = std::vector(by_interest.begin(), by_interest.end())] {
                 return std::vector<Block>{variable_sheet(record, all)};
               });
  std::vector<const DiffResult*> changed;
  std::ranges::copy_if(by_interest, std::back_inserter(changed),
                       [](const DiffResult* result) { return result->differing > 0; });
  if (record.folders || changed.size() <= 1) {
    return whole;
  }
  if (count <= most_terminal_rows) {
    whole.shown = Shown::open;
    return whole;
  }
  const auto title = changed.size() <= most_terminal_rows
                         ? fmt::format("The {} variables that differ", changed.size())
                         : fmt::format("The {} variables that differ most", most_terminal_rows);
  changed.resize(std::min(changed.size(), most_terminal_rows));
  const Section shortened{fmt::format("{} (--detail shows all {})", title, with_commas(count)),
                          {variable_sheet(record, changed)},
                          Shown::brief};
  return {"", {shortened, whole}};
}

Section folder_overview(const FolderSummary& folders) {
  const auto count = folders.files.size();
  // A shortened table has room left for the last file, and the first that differs and fails.
  constexpr std::size_t evenly_spread = most_terminal_rows - 3;
  const auto step = count <= most_terminal_rows ? 1 : (count + evenly_spread - 1) / evenly_spread;
  const auto whole = deferred(fmt::format("Every file ({})", with_commas(count)),
                              step == 1 ? Shown::open : prominence_of_table(count),
                              [&folders] { return std::vector<Block>{file_sheet(folders, 1)}; });
  Section section{"", {whole}};
  if (step > 1) {
    section.blocks.emplace_back(
        Section{fmt::format("One file in {} (--detail shows all {})", step, with_commas(count)),
                {file_sheet(folders, step)},
                Shown::brief});
  }
  return section;
}

}  // namespace ulpscope::diff
