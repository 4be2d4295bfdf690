#include <fmt/core.h>

#include "src/commands/explain/wording.h"
#include "src/output/layout.h"
#include "src/program/expression/typed_value.h"

namespace ulpscope::explain {
namespace {

std::string lines_of(const Facts& facts) {
  std::string text;
  for (const auto& [label, fact, command] : facts) {
    text += fmt::format("  {:<11} {}\n", label, fact);
  }
  return text;
}

std::string lines_of(const Rows& rows) {
  Table table(rows.alignments);
  for (const auto& row : rows.rows) {
    table.add(row);
  }
  return table.text();
}

std::string value_report(const ExplainRecord& record, bool detail) {
  const bool shows_all = detail || !record.request.formats.empty() || record.formats.size() <= 2;
  std::string text;
  for (std::size_t index = 0; index < (shows_all ? record.formats.size() : 1); ++index) {
    const FormatFacts& facts = record.formats[index];
    text += fmt::format("{}{}{} ({})\n", index == 0 ? "" : "\n",
                        record.values.empty() ? "" : title_of(record) + " in ", facts.format,
                        describe_layout(facts.format));
    if (!record.values.empty()) {
      text += lines_of(value_facts(record.values[index], record.request.rounding, detail));
    }
    text += lines_of(format_facts(facts));
    if (!facts.edges.empty()) {
      text += "\n" + lines_of(edge_rows(record, facts)) + wrapped(edge_note, "", "");
    } else if (record.values.empty() && any_format_named(facts.format).width <= 8) {
      text += "\n";
      for (const auto& row : all_values(facts.format).rows) {
        text += wrapped(row[1], fmt::format("  {:<11} ", row[0]), std::string(14, ' '));
      }
    }
  }
  return shows_all ? text : text + "\n" + lines_of(values_by_format(record));
}

std::string expression_report(const ExplainRecord& record, bool detail) {
  constexpr std::size_t most_in_full = 4;
  auto text = wrapped(title_of(record)) + "\n";
  if (!record.values.empty()) {
    text += lines_of(input_rows(record)) + "\n";
  }
  if (detail || (record.as_written && record.steps.size() <= most_in_full)) {
    for (std::size_t step = 0; step < record.steps.size(); ++step) {
      text += fmt::format("#{} = {}\n{}\n", step + 1, record.steps[step].text,
                          lines_of(step_facts(record, step)));
    }
  } else {
    text += lines_of(step_rows(record)) +
            "GRS: the guard, round and sticky bits. --detail shows each step in full.\n\n";
  }
  text += lines_of(result_rows(record)) + "\n";
  for (const auto& sentence : conclusions(record)) {
    text += wrapped(sentence);
  }
  return text;
}

}  // namespace

std::string record_as_text(const ExplainRecord& record, bool detail) {
  return record.expression ? expression_report(record, detail) : value_report(record, detail);
}

}  // namespace ulpscope::explain
