#include <fmt/core.h>

#include <algorithm>

#include "src/commands/check/record/check_sections.h"
#include "src/commands/common/replay.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string scaled(double error) { return error == 0 ? "0" : fmt::format("{:.1e}", error); }

/// `add_row` fills `sheet`, and is called for each result whose study has that part.
template <class Facts, class AddRow>
Section section_of(const std::string& title, const CheckRuns& runs,
                   std::optional<Facts> Study::* part, const Sheet& sheet, const AddRow& add_row) {
  for (const auto& [run, record] : runs) {
    for (const Result& result : record->results) {
      if (result.study && *result.study.*part) {
        add_row(*record, result, *(*result.study.*part),
                target_label(result.target, result.origin, run));
      }
    }
  }
  return sheet.rows.empty() ? Section{} : Section{title, {sheet}};
}

Cell worst_cell(const Record& record, const Result& result, const std::string& text) {
  Cell cell(text, findings_in(result, record.request).empty() ? Tone::plain : Tone::bad);
  cell.text += cell.tone == Tone::bad ? " !" : "";
  if (result.worst) {
    cell.cards = {witness_card("The largest error of " + describe_subject(result), result,
                               *result.worst, replay_command(record, result, *result.worst))};
  }
  return cell;
}

Cell probe_cell(const Record& record, const Result& result, const std::string& name) {
  const auto& probes = result.study->tensor->probes;
  const auto probe = std::ranges::find(probes, name, &Probe::name);
  if (probe == probes.end() || probe->witnesses.empty()) {
    return {"-", Tone::quiet};
  }
  Cell cell(probe->finding);
  for (const Witness& witness : probe->witnesses) {
    cell.cards.push_back(witness_card(name + ": " + probe->finding, result, witness,
                                      replay_command(record, result, witness)));
  }
  return cell;
}

}  // namespace

std::string against_model(const Result& result, const TensorFacts& facts) {
  if (!facts.model_mismatches) {
    return facts.evidence.value_or("");
  }
  if (*facts.model_mismatches == 0) {
    return "matches " + facts.model.value_or("");
  }
  const bool is_allowed = std::ranges::all_of(result.deviations, &Deviation::documented);
  return counted(*facts.model_mismatches, "result") + " unlike it" +
         (is_allowed ? ", where no recording supports it" : "");
}

Section tensor_section(const CheckRuns& runs) {
  Sheet sheet{"",
              "<>>>>><<<",
              {"Form", "Max ULP", "Max error", "Block", "Aligned bits", "Result bits", "Rounding",
               "Overflow", "Against the model"}};
  sheet.note =
      "Errors are the largest seen, against the exact sum; max error is relative to |c| + sum "
      "|a||b|. "
      "Probes derive the rest: the products added in one step, and the fraction bits that are "
      "kept.";
  return section_of(
      "Tensor cores", runs, &Study::tensor, sheet,
      [&](const Record& record, const Result& result, const TensorFacts& facts,
          const std::string& label) {
        sheet.head(label);
        auto& row = sheet.rows.emplace_back(std::vector<Cell>{
            fmt::format("{} {} into {}{}", facts.instruction, result.format, facts.accumulator,
                        result.rounding == "nearest" ? "" : ", " + result.rounding),
            worst_cell(record, result, describe_ulps(result.max_ulp_error)),
            scaled(result.study->max_scaled_error)});
        for (const char* probe : {"block", "aligned_bits", "result_bits", "rounding", "overflow"}) {
          row.push_back(probe_cell(record, result, probe));
        }
        row.emplace_back(against_model(result, facts));
      });
}

Section product_section(const CheckRuns& runs) {
  Sheet sheet{
      "",
      "<<<>>><",
      {"Target", "Size", "Operands", "Error", "From operands", "From adding", "Bits replayed by"}};
  sheet.note = "Each error is the largest over the elements, relative to sum |a||b|.";
  return section_of(
      "Matrix products", runs, &Study::product, sheet,
      [&](const Record& record, const Result& result, const ProductFacts& facts,
          const std::string& label) {
        sheet.rows.push_back(
            {label, result.study->variant, facts.operands,
             worst_cell(record, result, scaled(result.study->max_scaled_error)),
             scaled(facts.operand_error), scaled(facts.accumulation_error),
             facts.accumulation + ": " + describe_share(facts.replayed, result.cases)});
      });
}

Section reduction_section(const CheckRuns& runs) {
  Sheet sheet{"",
              "<><>><",
              {"Method", "Max ULP", "Same bits?", "Spread, ULP", "Least time, ms", "Same bits as"}};
  return section_of(
      "Long sums", runs, &Study::reduction, sheet,
      [&](const Record& record, const Result& result, const ReductionFacts& facts,
          const std::string& label) {
        sheet.head(fmt::format("{}: {} {} of {}, condition number {:.2g}", label, result.op,
                               result.format, counted(facts.terms, "term"), facts.condition));
        sheet.rows.push_back(
            {facts.method, worst_cell(record, result, describe_ulps(result.max_ulp_error)),
             facts.reproducibility == "reproducible"   ? Cell("in every run", Tone::good)
             : facts.reproducibility == "fixed-launch" ? Cell("for a fixed launch")
                                                       : Cell("not from run to run", Tone::notable),
             fmt::format("{:.6g}", facts.spread_ulps), fmt::format("{:.3f}", facts.seconds * 1e3),
             join(facts.same_bits_as, ", ")});
      });
}

}  // namespace ulpscope
