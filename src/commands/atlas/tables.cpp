#include "src/commands/atlas/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "reference/operation.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/witness_card.h"
#include "src/judge/bounds.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::atlas {
namespace {

std::vector<std::string> modes_in(const Record& record, const std::string& part) {
  std::vector<std::string> modes;
  for (const AtlasResult& result : record.results) {
    if (result.part == part) {
      add_once(modes, mode_of(result));
    }
  }
  return modes;
}

Cell error_cell(const Record& record, const AtlasResult& result, const std::string& figure) {
  const auto text = result.exhaustive ? figure : ">= " + figure;
  Cell cell(result.failure ? "failed" : text, result.findings ? Tone::bad : Tone::plain);
  if (result.worst) {
    cell.cards = [&record, &result] {
      const auto words =
          explain_words(result, *result.worst, {result.target}, record.request.config);
      return std::vector{witness_card("The largest error of " + describe_subject(result), result,
                                      *result.worst, command_text(words))};
    };
  }
  return cell;
}

std::string published_figure(const PublishedError& published) {
  const auto figure = fmt::format("{:#.3g}", published.ulps);
  return published.toolkit == "13.3.1" ? figure : fmt::format("{} ({})", figure, published.toolkit);
}

Cell standing_of(const AtlasResult& result, const PublishedError& published) {
  const double share = result.max_ulp_error / published.ulps;
  if (result.exhaustive) {
    const double last_digit = std::pow(10, std::floor(std::log10(published.ulps)) - 2);
    return share <= 1 && result.max_ulp_error > published.ulps - last_digit ? "same" : "differs";
  }
  return share > 1 ? Cell("above", Tone::notable)
                   : Cell(fmt::format("{:.1f}%", std::floor(1000 * share) / 10));
}

}  // namespace

std::string in_six_digits(const AtlasResult& result) {
  const double ulps = result.max_ulp_error;
  const double digit = std::pow(10, std::floor(std::log10(ulps)) - 5);
  const bool is_cut = !result.exhaustive && std::isnormal(ulps);
  return fmt::format("{:.6g}", is_cut ? std::floor(ulps / digit) * digit : ulps);
}

std::optional<PublishedError> published_for(const Record& record, const AtlasResult& result) {
  const Compiler* compiler = record.environment.compiler_for(result.target);
  const bool is_maximum = result.part == atlas_part::sweeps || result.part == atlas_part::searches;
  return is_maximum && !result.failure && mode_of(result) == "default" && compiler != nullptr &&
                 !compiler->capability.empty()
             ? published_error(result.op, result.format)
             : std::nullopt;
}

Sheet function_sheet(const Record& record, const std::string& format) {
  Sheet sheet{"",
              "<>c><<><",
              {"Function", "Largest error", "At", "Not correctly rounded", "Bound", "Verdict",
               "Published", "Against that"}};
  for (const AtlasResult& result : record.results) {
    if ((result.part != atlas_part::sweeps && result.part != atlas_part::searches) ||
        result.format != format || mode_of(result) != "default") {
      continue;
    }
    const auto verdict = result.verdict.value_or("");
    const auto published = published_for(record, result);
    sheet.rows.push_back(
        {result.op, error_cell(record, result, in_six_digits(result)),
         join(result.worst.value_or(Witness{}).inputs, " "),
         result.exhaustive ? with_commas(result.misrounded) : "",
         with_owner(result.bound.value_or("none"), result.bound_source.value_or("")),
         Cell(verdict, verdict == "exceeded" ? Tone::bad : Tone::plain),
         published ? published_figure(*published) : "",
         published ? standing_of(result, *published) : ""});
  }
  sheet.drop_empty_columns();
  sheet.note =
      "In the default mode, in ULPs (steps between neighbouring numbers). >= marks a search, which "
      "gives a lower bound; other rows "
      "cover every input. NVIDIA counts whole ULPs from the correctly rounded result, so an error "
      "of 2.4 keeps a bound of 2. Published figures are of CUDA 13.3.1 unless marked.";
  return sheet;
}

Sheet mode_sheet(const Record& record) {
  const auto modes = modes_in(record, atlas_part::sweeps);
  Sheet sheet{"", "<" + std::string(modes.size(), '>'), {"Function"}};
  sheet.header.insert(sheet.header.end(), modes.begin(), modes.end());
  std::vector<std::string> functions;
  std::map<std::pair<std::string, std::string>, Cell> cells;
  for (const AtlasResult& result : record.results) {
    if (result.part == atlas_part::sweeps) {
      add_once(functions, result.op);
      cells.emplace(
          std::pair(result.op, mode_of(result)),
          error_cell(record, result,
                     describe_ulps(result.max_ulp_error) + (result.findings ? " !" : "")));
    }
  }
  for (const auto& function : functions) {
    std::vector<Cell> row{function};
    std::set<std::string> figures;
    for (const auto& mode : modes) {
      const auto cell = cells.find({function, mode});
      figures.insert(row.emplace_back(cell == cells.end() ? Cell("") : cell->second).text);
    }
    if (figures.size() > 1 || modes.front() != "default") {
      sheet.rows.push_back(std::move(row));
    }
  }
  sheet.note =
      "The largest error over all inputs, in ULPs and rounded up, where the mode changes it. "
      "Flushed results and wrong infinities or NaNs have no size. ! marks a finding.";
  return sheet;
}

Sheet division_sheet(const Record& record) {
  Sheet sheet{
      "",
      "<<>c><<",
      {"Function", "Mode", "Largest error", "At", "Not correctly rounded", "Bound", "Verdict"}};
  for (const AtlasResult& result : record.results) {
    if (result.part == atlas_part::divisions) {
      const auto verdict = result.verdict.value_or("");
      sheet.rows.push_back({result.op, mode_of(result),
                            error_cell(record, result, fmt::format("{:.8f}", result.max_ulp_error)),
                            join(result.worst.value_or(Witness{}).inputs, " "),
                            with_commas(result.misrounded), result.bound.value_or("none"),
                            Cell(verdict, verdict == "exceeded" ? Tone::bad : Tone::plain)});
    }
  }
  sheet.note = "Both operands take every value from 1 to 2. Errors are in ULPs.";
  return sheet;
}

Sheet format_sheet(const Record& record) {
  struct Totals {
    std::uint64_t cases = 0;
    std::uint64_t misrounded = 0;
  };
  std::vector<std::string> formats;
  std::vector<std::string> shown;
  std::map<std::string, std::set<std::string>> operations;
  std::map<std::pair<std::string, std::string>, Totals> totals;
  for (const AtlasResult& result : record.results) {
    const Operation* operation = find_operation(result.op);
    if (result.part == atlas_part::operations && operation != nullptr &&
        is_basic(operation->family) && result.rounding == "nearest") {
      add_once(formats, result.format);
      add_once(shown, mode_of(result));
      operations[result.format].insert(result.op);
      totals[{result.format, mode_of(result)}].cases += result.cases;
      totals[{result.format, mode_of(result)}].misrounded += result.misrounded;
    }
  }
  Sheet sheet{"", "<>" + std::string(shown.size(), '>'), {"Operands", "Operations"}};
  sheet.header.insert(sheet.header.end(), shown.begin(), shown.end());
  for (const auto& format : formats) {
    auto& row = sheet.rows.emplace_back(
        std::vector<Cell>{format, std::to_string(operations[format].size())});
    for (const auto& mode : shown) {
      const auto& [cases, misrounded] = totals[{format, mode}];
      row.emplace_back(cases == 0 ? "" : describe_share(misrounded, cases));
    }
  }
  sheet.note =
      "The share of results, rounded to nearest, that are not IEEE 754's. The cases are built to "
      "be hard, so these shares do not predict those of an application.";
  return sheet;
}

Sheet kind_sheet(const Record& record) {
  std::map<std::string, std::map<std::string, std::vector<std::string>>> formats;
  for (const AtlasResult& result : record.results) {
    for (const auto& kind :
         result.part == atlas_part::operations ? result.kinds : std::vector<std::string>{}) {
      add_once(formats[kind][result.format], mode_of(result));
    }
  }
  Sheet sheet{"", "<<<", {"Cause", "Operands", "Modes"}};
  for (const auto& [kind, modes_by_format] : formats) {
    std::map<std::vector<std::string>, std::vector<std::string>> formats_by_modes;
    for (const auto& [format, modes] : modes_by_format) {
      formats_by_modes[modes].push_back(format);
    }
    for (const auto& [modes, its_formats] : formats_by_modes) {
      sheet.rows.push_back({fmt::format("{} ({})", plain_name_of(kind), kind),
                            join(its_formats, " "), join(modes, " ")});
    }
  }
  return sheet;
}

Sheet tensor_sheet(const Record& record) {
  Sheet sheet{"",
              "<>>><<>",
              {"Instruction", "Block", "Aligned bits", "Result bits", "Rounding", "Overflow",
               "Unlike the model"}};
  for (const AtlasResult& result : record.results) {
    if (!result.probes) {
      continue;
    }
    auto& row = sheet.rows.emplace_back(1, describe_subject(result));
    for (const char* name : {"block", "aligned_bits", "result_bits", "rounding", "overflow"}) {
      const auto probe = std::ranges::find(*result.probes, name, &AtlasProbe::name);
      row.emplace_back(probe == result.probes->end() ? "-" : probe->finding);
    }
    row.emplace_back(!result.model_mismatches ? ""
                                              : with_commas(*result.model_mismatches) + " of " +
                                                    with_commas(result.cases));
  }
  sheet.drop_empty_columns();
  sheet.note =
      "These are worked out from the results alone. Block is the number of products added in one "
      "step, and the "
      "bits are the fraction bits that are kept. A dash means that the formats cannot show it.";
  return sheet;
}

}  // namespace ulpscope::atlas
