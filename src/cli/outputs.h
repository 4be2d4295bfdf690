#pragma once

#include "src/cli/commands.h"
#include "src/output/document.h"
#include "src/output/json.h"
#include "src/output/junit_suite.h"
#include "support/context.h"
#include "support/files.h"

namespace ulpscope {

/// Where each form of the record goes; empty for nowhere, "-" for standard output.
struct Outputs {
  std::string json;
  std::string junit;
  std::string csv;
  std::string html;
  std::string markdown;
  std::string svg;  // A folder.
  View view;

  std::vector<std::string> files() const { return {json, junit, csv, html, markdown}; }
  bool wants_document() const { return !html.empty() || !markdown.empty() || !svg.empty(); }
};

void add_detail_option(Options& options, Outputs& outputs, const std::string& description);
void add_json_option(Options& options, Outputs& outputs);
void add_junit_option(Options& options, Outputs& outputs);
void add_page_options(Options& options, Outputs& outputs);
void add_report_options(Options& options, Outputs& outputs);

/// Fails before the work rather than after it, and before an output can replace an input.
void check_destinations(std::vector<std::string> outputs, std::vector<std::string> inputs);

/// Writes one of a finished job's outputs. A failure is said at once and counts in `conclude`, but
/// does not cost the other outputs. A file that the job turned out to read is left alone. Returns
/// whether it was written.
bool save_output(const std::string& file, std::string_view bytes);

/// As `save_output`. Every form can be made from the JSON, so that is kept elsewhere if need be.
void save_record(const std::string& file, std::string_view json);

/// Prints the report for people, in colour on a terminal. It goes to standard error where one of
/// the `files` takes standard output.
void tell(const Document& document, View view, const std::vector<std::string>& files);

/// Prints what was asked for and not done, which outweighs any finding.
ExitStatus conclude(const std::vector<std::string>& shortfalls, bool has_finding);

/// For a job that ends with an error before it has a record. An earlier run's JUnit file would
/// otherwise be taken for this one's.
void write_failure_as_junit(const std::string& reason);

/// Puts what was asked for and not done before the verdict, unless that gives the reason itself.
Document with_shortfalls(Document document, const std::vector<std::string>& shortfalls);

void write_document(const Document& document, const Outputs& outputs);

/// Writes the record in every form asked for.
template <class AnyRecord>
void write_outputs(const AnyRecord& record, const Outputs& outputs) {
  if (!outputs.json.empty()) {
    save_record(outputs.json, record_as_json(record));
  }
  if constexpr (requires { record_as_junit(record); }) {
    if (!outputs.junit.empty()) {
      save_output(outputs.junit, junit_with_not_done(record_as_junit(record), record.not_done));
    }
  }
  if constexpr (requires { record_as_csv(record); }) {
    if (!outputs.csv.empty()) {
      save_output(outputs.csv, record_as_csv(record));
    }
  }
  if (outputs.wants_document()) {
    write_document(with_shortfalls(document_of(record), record.not_done), outputs);
  }
}

template <class AnyRecord>
void tell(const AnyRecord& record, const Outputs& outputs) {
  tell(with_shortfalls(document_of(record), record.not_done), outputs.view, outputs.files());
}

template <class AnyRecord>
ExitStatus deliver(const AnyRecord& record, const Outputs& outputs) {
  write_outputs(record, outputs);
  if (!record.results.empty() || record.request.targets.empty()) {
    tell(record, outputs);
  }
  return conclude(record.not_done, has_finding(record));
}

}  // namespace ulpscope
