#include <fmt/core.h>

#include "src/commands/common/circumstances.h"
#include "src/commands/explain/wording.h"
#include "src/output/rows.h"
#include "src/program/expression/typed_value.h"

namespace ulpscope::explain {
namespace {

Sheet sheet_of(const std::string& title, const Rows& rows) {
  return ulpscope::sheet_of(title, rows.alignments, rows.rows);
}

void add_values(Document& document, const ExplainRecord& record) {
  if (record.values.size() > 2) {
    document.sections.push_back({"In each format", {sheet_of("", values_by_format(record))}});
  }
  for (std::size_t index = 0; index < record.formats.size(); ++index) {
    const FormatFacts& facts = record.formats[index];
    const Format& format = any_format_named(facts.format);
    const bool is_open = index == 0 || !record.request.formats.empty();
    Section section{fmt::format("{} ({})", facts.format, describe_layout(facts.format)),
                    {},
                    is_open ? Shown::open : Shown::folded};
    auto list = format_facts(facts);
    auto finding = fmt::format("The range of {} is {}.", facts.format, list.front().text);
    if (!record.values.empty()) {
      const StoredValue& value = record.values[index];
      const auto& bits = value.delivery.bits;
      Card card{"The value between its neighbours"};
      for (const auto& [label, its] :
           {std::pair{"next below", value.below}, {"stored", bits}, {"next above", value.above}}) {
        if (its) {
          card.rows.push_back({label, &format, *its, bits});
        }
      }
      section.blocks.emplace_back(card);
      const auto own = value_facts(value, record.request.rounding, true);
      list.insert(list.begin(), own.begin(), own.end());
      finding = fmt::format("In {}, {} is stored {}as {}.", facts.format, value.name,
                            value.delivery.decision == "exact" ? "exactly, " : "",
                            value.decimal.size() <= 60 ? value.decimal : bits);
    }
    section.blocks.emplace_back(FactList{"", list, true});
    if (!facts.edges.empty()) {
      auto sheet = sheet_of("Conversions at the edges", edge_rows(record, facts));
      sheet.note = edge_note;
      section.blocks.emplace_back(sheet);
    } else if (format.width <= 8) {
      section.blocks.emplace_back(
          sheet_of("Every value that is not negative", all_values(facts.format)));
    }
    if (is_open) {
      document.findings.push_back({Tone::plain, finding});
    }
    document.sections.push_back(std::move(section));
  }
}

void add_expression(Document& document, const ExplainRecord& record) {
  for (const auto& sentence : conclusions(record)) {
    document.findings.push_back({Tone::plain, sentence});
  }
  const Format* format = find_any_format(record.result_format);
  const auto standard = record.exact.value_or(record.as_written.value_or(""));
  Card card{fmt::format("Bits that differ from the {} result are marked",
                        record.exact ? "correctly rounded" : "as-written")};
  const auto results = result_rows(record);
  for (auto row = results.rows.begin() + 1; row != results.rows.end(); ++row) {
    card.rows.push_back({row->at(0), format, row->at(1), standard});
  }
  document.sections.push_back({"Results", {sheet_of("", results), card}});
  Section steps{"Step by step"};
  if (!record.values.empty()) {
    steps.blocks.emplace_back(sheet_of("", input_rows(record)));
  }
  for (std::size_t step = 0; step < record.steps.size(); ++step) {
    steps.blocks.emplace_back(FactList{fmt::format("#{} = {}", step + 1, record.steps[step].text),
                                       step_facts(record, step), true});
  }
  document.sections.push_back(std::move(steps));
}

}  // namespace

Document document_of(const ExplainRecord& record) {
  Document document{title_of(record), "ulpscope explain. " + machine_of(record.environment)};
  (record.expression ? add_expression : add_values)(document, record);
  add_shortfalls(document, "", record.skipped, false);
  if (!record.environment.compilers.empty()) {
    add_environment(
        document.sections.emplace_back(Section{"Machines and command lines", {}, Shown::folded}),
        "", record.environment);
  }
  return document;
}

}  // namespace ulpscope::explain
