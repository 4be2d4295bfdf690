#include <fmt/core.h>

#include <algorithm>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/overview.h"
#include "src/commands/check/record/replay.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/witness_card.h"
#include "src/output/label.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

std::string form_of(const Result& result) {
  return fmt::format("{} {} into {}{}", result.study->tensor->instruction, result.format,
                     result.result_format,
                     result.rounding == "nearest" ? "" : ", " + result.rounding);
}

std::string comparison_of(const Result& result) {
  std::vector<std::string> notes;
  const auto note = [&](std::uint64_t mismatches, const std::string& with) {
    notes.push_back(mismatches == 0 ? "matches " + with
                                    : fmt::format("{} UNLIKE {}", with_commas(mismatches), with));
  };
  if (result.file && result.file->file_mismatches) {
    note(*result.file->file_mismatches, result.file->file.substr(result.file->file.rfind('/') + 1));
  }
  if (const auto& facts = *result.study->tensor; facts.model_mismatches && facts.model) {
    if (*facts.model_mismatches > 0 &&
        std::ranges::all_of(result.deviations, &Deviation::documented)) {
      notes.push_back(fmt::format("{} unlike the {} model, where no recording supports it",
                                  with_commas(*facts.model_mismatches), *facts.model));
    } else {
      note(*facts.model_mismatches, fmt::format("the {} model", *facts.model));
    }
  }
  return join(notes, ", ");
}

/// Gives the findings of the probes named, or one of them if they are the same.
Cell probe_cell(const Record& record, const Result& result, const std::vector<std::string>& names) {
  const auto& probes = result.study->tensor->probes;
  std::vector<std::string> findings;
  std::vector<const Probe*> shown;
  for (const auto& name : names) {
    const auto probe = std::ranges::find(probes, name, &Probe::name);
    if (probe == probes.end() || probe->witnesses.empty()) {
      add_once(findings, std::string("-"));
    } else {
      add_once(findings, probe->finding);
      shown.push_back(&*probe);
    }
  }
  Cell cell(join(findings, "/"), shown.empty() ? Tone::quiet : Tone::plain);
  cell.cards = [&record, &result, shown] {
    std::vector<Card> cards;
    for (const Probe* probe : shown) {
      for (const Witness& witness : probe->witnesses) {
        cards.push_back(witness_card(probe->name + ": " + probe->finding, result, witness,
                                     replay_command(record, result, witness)));
      }
    }
    return cards;
  };
  return cell;
}

std::vector<Cell> probe_row(const Record& record, const Result& result) {
  std::vector<Cell> row{form_of(result)};
  for (const char* names : {"block", "aligned_bits", "result_bits", "rounding",
                            "subnormal_inputs subnormal_results", "overflow", "monotonic"}) {
    row.push_back(probe_cell(record, result, split(names)));
  }
  return row;
}

Section probes_of(const Run<Record>& run, const Result& result) {
  Section section{
      fmt::format("{} {}, by probing:", target_label(result.target, result.origin, run.name),
                  describe_subject(result))};
  for (const Probe& probe : result.study->tensor->probes) {
    Statement statement{Tone::plain, probe.name + ": " + probe.finding};
    for (const Witness& witness : probe.witnesses) {
      statement.evidence.emplace_back(Card{"",
                                           {witness_in_decimal(result, witness)},
                                           {},
                                           replay_command(*run.record, result, witness)});
    }
    section.blocks.emplace_back(std::move(statement));
  }
  return section;
}

std::vector<Block> every_probe(const CheckRuns& runs) {
  std::vector<Block> blocks;
  for (const auto& run : runs) {
    for (const Result& result : run.record->results) {
      if (result.study && result.study->tensor) {
        blocks.emplace_back(probes_of(run, result));
      }
    }
  }
  return blocks;
}

/// Of a GPU, it is worth a line only where no model of its generation gave its bits.
bool shows_evidence(const Result& result) {
  const TensorFacts& facts = *result.study->tensor;
  return facts.evidence && (facts.model_mismatches != 0 || facts.model == "probed");
}

/// The format, and the instruction too where that has a model of its own.
std::string modelled_form(const Result& result) {
  const auto& instruction = result.study->tensor->instruction;
  if (instruction.ends_with("satfinite")) {
    return result.format + ".satfinite";
  }
  return instruction == "tcgen05" ? result.format + ".tcgen05" : result.format;
}

/// A sentence for each source of evidence, with the targets and forms whose models rest on it.
std::vector<std::string> evidence_sentences(std::vector<const Result*> results) {
  std::erase_if(results, [](const Result* result) { return !shows_evidence(*result); });
  std::vector<std::string> sources;
  for (const Result* result : results) {
    add_once(sources, *result->study->tensor->evidence);
  }
  std::vector<std::string> sentences;
  for (const auto& source : sources) {
    std::vector<std::vector<std::string>> targets;  // Each a name and then its forms.
    for (const Result* result : results) {
      if (result->study->tensor->evidence == source) {
        if (targets.empty() || targets.back().front() != result->target) {
          targets.push_back({result->target});
        }
        add_once(targets.back(), modelled_form(*result));
      }
    }
    std::vector<std::string> parts(targets.size());
    std::ranges::transform(targets, parts.begin(),
                           [](const auto& words) { return join(words, " "); });
    sentences.push_back(fmt::format("Evidence for {}: {}.", join(parts, ", "), source));
  }
  return sentences;
}

}  // namespace

std::string tensor_sentence(const Run<Record>& run) {
  const Result* worst = nullptr;
  std::vector<std::string> inexact;
  for (const Result& result : run.record->results) {
    if (result.study && result.study->tensor && result.cases > 0) {
      if (worst == nullptr || result.study->max_scaled_error > worst->study->max_scaled_error) {
        worst = &result;
      }
      if (result.misrounded > 0) {
        add_once(inexact, result.target);
      }
    }
  }
  if (inexact.empty()) {
    return worst == nullptr
               ? ""
               : "The tensor cores gave the correctly rounded sum in every case tried.";
  }
  return fmt::format(
      "The tensor cores of {} do not always give the correctly rounded sum. The largest error seen "
      "is {} of the size of the terms, with {} on {}.",
      targets_in_words(run, inexact), describe_scaled(worst->study->max_scaled_error),
      form_of(*worst), worst->target);
}

Section tensor_section(const CheckRuns& runs) {
  Sheet errors{"", "<>>>><", {"Form", "Cases", "Misrounded", "Max ULP", "Max error", ""}};
  errors.note =
      "The largest errors seen, against the exact sum; max error is relative to |c| + sum |a||b|.";
  Sheet probes{"",
               "<>>><<<<",
               {"Found by experiment", "Block", "Aligned bits", "Result bits", "Rounding",
                "Subnormals", "Overflow", "Monotonic"}};
  probes.note =
      "Block: products added in one step. Bits: fraction bits kept. -: no experiment shows it.";
  std::vector<const Result*> results;
  for (const auto& [run, record] : runs) {
    for (const Result& result : record->results) {
      if (!result.study || !result.study->tensor) {
        continue;
      }
      results.push_back(&result);
      const auto label = target_label(result.target, result.origin, run);
      errors.head(label);
      errors.rows.push_back({form_of(result), with_commas(result.cases),
                             describe_share(result.misrounded, result.cases),
                             error_cell(*record, result, describe_ulps(result.max_ulp_error)),
                             describe_scaled(result.study->max_scaled_error),
                             comparison_of(result)});
      if (!result.file) {
        probes.head(label);
        probes.rows.push_back(probe_row(*record, result));
      }
    }
  }
  // Of many forms, the terminal shows first how they add, which the errors follow from.
  constexpr std::size_t few_forms = 8;
  const bool has_room = results.size() <= few_forms || probes.rows.empty() ||
                        std::ranges::any_of(results, [](const Result* result) {
                          return !comparison_of(*result).empty();
                        });
  auto of_floats = probes;
  std::erase_if(of_floats.rows, [](const std::vector<Cell>& row) {
    return row.front().text.ends_with("into i32");
  });
  const bool has_floats =
      std::ranges::any_of(of_floats.rows, [](const auto& row) { return row.size() > 1; });
  Section section{"Tensor cores",
                  {Section{"", {errors}, has_room ? Shown::open : Shown::detail},
                   Section{"", {has_room || !has_floats ? probes : of_floats}, Shown::brief},
                   Section{"", {probes}, Shown::detail}}};
  for (const auto& sentence : evidence_sentences(results)) {
    section.blocks.emplace_back(Statement{Tone::plain, sentence});
  }
  if (!probes.rows.empty()) {
    section.blocks.emplace_back(
        Statement{Tone::quiet,
                  "--detail gives every form, its errors, and the inputs that show each property.",
                  {},
                  {},
                  Shown::brief});
  }
  section.blocks.emplace_back(
      deferred("", Shown::unabridged, [runs] { return every_probe(runs); }));
  return section;
}

}  // namespace ulpscope::check
