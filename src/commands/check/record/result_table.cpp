#include "src/commands/check/record/result_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/findings.h"
#include "src/commands/common/replay.h"
#include "src/judge/causes.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string describe_variant(const Result& result, const Variant& variant) {
  const auto* facts = find_cause(variant.name);
  if (facts == nullptr) {
    return fmt::format("  {}: {}\n", variant.name, counted(variant.count, "case"));
  }
  auto witness = variant.witness;
  if (facts->kind == Kind::integer_conversion) {
    witness.expected = witness.got;  // No result is the right one.
  }
  return wrapped(fmt::format("{}, {}: {}. {}", name_of(facts->kind), counted(variant.count, "case"),
                             facts->description, describe_standing(variant)),
                 "  ", "    ") +
         wrapped(witness_in_hex(result, witness), "      ", "        ") +
         wrapped(witness_in_decimal(result, witness), "      ", "        ");
}

void accumulate(Agreement& total, const Agreement& part) {
  total.cases += part.cases;
  total.identical += part.identical;
  total.equal_in_value += part.equal_in_value;
  total.first_nearer += part.first_nearer;
  total.second_nearer += part.second_nearer;
  total.neither_nearer += part.neither_nearer;
}

}  // namespace

std::vector<Agreement> totals_by_pair(const std::vector<Agreement>& parts) {
  std::vector<Agreement> totals;
  for (const auto& part : parts) {
    const auto total = std::ranges::find(totals, part.second, &Agreement::second);
    if (total == totals.end()) {
      totals.push_back(part);
    } else {
      accumulate(*total, part);
    }
  }
  return totals;
}

std::string describe_standing(const Variant& variant) {
  const auto* facts = find_cause(variant.name);
  if (facts == nullptr) {
    return "";
  }
  const auto standing =
      facts->standing == Standing::undefined
          ? fmt::format("Undefined in C (see IEEE 754 {})", facts->clause)
          : fmt::format("IEEE 754 {} {} it", facts->clause,
                        facts->standing == Standing::forbidden ? "forbids" : "permits");
  const auto excuse = variant.undocumented > 0 ? fmt::format("NOT documented in {}",
                                                             counted(variant.undocumented, "case"))
                                               : "Documented: " + variant.source;
  return fmt::format("{}. {}.", standing, excuse);
}

std::string notes_on(const Result& result) {
  std::vector<std::string> notes;
  if (result.failure) {
    notes.emplace_back("FAILED");
  }
  if (result.file && result.file->file_mismatches) {
    const auto count = *result.file->file_mismatches;
    notes.push_back(count == 0 ? "matches the file"
                               : fmt::format("{} unlike the file", with_commas(count)));
  }
  for (const auto& deviation : result.deviations) {
    notes.push_back(deviation.kind + (deviation.documented ? "" : "!"));
  }
  return join(notes, ", ");
}

std::string result_table(const Record& record) {
  Table table("<<>>><");
  table.add(
      {"target", "operation", "cases", "misrounded", "max ULP", "deviations (! not documented)"});
  for (const auto& result : record.results) {
    table.add({label_of(result), describe_subject(result),
               (result.exhaustive ? "all " : "") + with_commas(result.cases),
               describe_share(result.misrounded, result.cases), describe_ulps(result.max_ulp_error),
               notes_on(result)});
  }
  return table.text();
}

std::string deviation_list(const Record& record) {
  std::string text;
  for (const auto& result : record.results) {
    if (result.deviations.empty()) {
      continue;
    }
    text += fmt::format("\n{} {}: {} of {} misrounded, largest error {} ULP\n", label_of(result),
                        describe_subject(result), with_commas(result.misrounded),
                        with_commas(result.cases), describe_ulps(result.max_ulp_error));
    if (result.misrounded > 0 && result.max_ulp_distance > 0 && result.worst) {
      text += wrapped("largest error at " + witness_in_hex(result, *result.worst), "  ", "    ") +
              replay_line(replay_command(record, result, *result.worst), 6);
    }
    if (result.bound) {
      text += wrapped("bound: " + describe_bound(result), "  ", "    ");
    }
    for (const auto& deviation : result.deviations) {
      for (const auto& variant : deviation.variants) {
        text += describe_variant(result, variant) +
                replay_line(replay_command(record, result, variant.witness), 6);
      }
    }
  }
  return text;
}

std::string agreement_table(const Record& record, bool by_operation) {
  Table table("<<>>>>");
  table.add({"Side by side", "", "same bits", "same value", "first nearer", "second nearer"});
  for (const auto& one : by_operation ? record.agreement : totals_by_pair(record.agreement)) {
    if (!by_operation || one.identical < one.cases) {
      table.add({fmt::format("  {} | {}", one.first, one.second),
                 by_operation ? describe_subject(one.op, one.format, one.rounding) : "",
                 describe_share(one.identical, one.cases),
                 describe_share(one.identical + one.equal_in_value, one.cases),
                 describe_share(one.first_nearer, one.cases),
                 describe_share(one.second_nearer, one.cases)});
    }
  }
  return table.text();
}

}  // namespace ulpscope
