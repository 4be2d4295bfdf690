#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "python/native/python_words.h"
#include "python/native/requests.h"
#include "src/commands/diff/record/record.h"
#include "src/commands/sweep/record/record.h"
#include "src/output/phrases.h"
#include "src/targets/environment.h"

namespace ulpscope::python {
namespace {

Statement statement_of(const Remark& remark) {
  static const std::map<std::string, Tone> tones{
      {"plain", Tone::plain}, {"good", Tone::good}, {"notable", Tone::notable}, {"bad", Tone::bad}};
  Statement statement{tones.at(remark.tone), remark.text};
  for (const auto& line : remark.evidence) {
    statement.evidence.emplace_back(Statement{Tone::plain, line});
  }
  return statement;
}

Document document_of(const Outline& outline) {
  Document document{outline.title, fmt::format("ulpscope {}.", program_version())};
  std::ranges::transform(outline.verdict, std::back_inserter(document.verdict), statement_of);
  std::ranges::transform(outline.findings, std::back_inserter(document.findings), statement_of);
  document.scope = outline.scope;
  Sheet sheet{"", outline.alignments, outline.header};
  sheet.most_rows = 5;
  for (const auto& row : outline.rows) {
    sheet.rows.emplace_back(row.begin(), row.end());
  }
  document.sections.push_back({outline.table, {sheet}});
  for (const auto& step : outline.next_steps) {
    document.next_steps.emplace_back(next_step(step));
  }
  return document;
}

/// A callable that flushes tiny numbers to zero has a huge largest error, which hides the usual
/// one.
void add_error_of_normal_results(Document& document, const sweep::Record& record) {
  for (const sweep::SweepResult& result : record.results) {
    const auto& census = result.census;
    if (census && census->normal.cases > 0 &&
        census->subnormal.max_ulp_error.value > 2 * census->normal.max_ulp_error.value + 1) {
      document.verdict.push_back(
          {Tone::plain,
           fmt::format(
               "That error is at a tiny (subnormal) result or zero. Among the other results, "
               "the largest is {} ULP.",
               describe_ulps(census->normal.max_ulp_error.value))});
    }
  }
}

std::string written(const Document& document, const ReportRequest& request) {
  if (request.form == "html") {
    return as_html(document);
  }
  const View view{.detail = request.detail};
  return request.form == "markdown" ? as_markdown(document, view) : as_text(document, view);
}

}  // namespace

std::string answer(const ReportRequest& request) {
  if (request.outline) {
    return written(document_of(*request.outline), request);
  }
  const std::string& json = request.record.value();
  if (heading_of(json).command == diff::Record::command) {
    const auto record = record_from_json<diff::Record>(json);
    const auto document = diff::document_of(record);
    return written(in_python_words(document), request);
  }
  const auto record = record_from_json<sweep::Record>(json);
  auto document = sweep::document_of(record);
  add_error_of_normal_results(document, record);
  return written(in_python_words(std::move(document)), request);
}

}  // namespace ulpscope::python
