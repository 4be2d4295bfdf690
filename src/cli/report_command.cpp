#include <algorithm>

#include "src/cli/outputs.h"
#include "src/commands/report/report.h"
#include "support/error.h"

namespace ulpscope {
namespace {

struct ReportOptions {
  report::Request request;
  Outputs outputs;
};

ExitStatus run(const ReportOptions& options) {
  const Outputs& outputs = options.outputs;
  check_destinations(outputs.files(), options.request.files);
  const auto report = report::run(options.request, current_context());
  if (!outputs.csv.empty() && !report::runs_of<devices::Record>(report).empty()) {
    throw Error("a record of devices has no CSV");
  }
  const auto shortfalls = shortfalls_of(report);
  if (report.runs.size() == 1) {
    std::visit(
        [&](const auto& record) {
          write_outputs(record, outputs);
          tell(record, outputs);
        },
        report.runs.front().record);
  } else if (!outputs.junit.empty() || !outputs.csv.empty()) {
    throw Error("--junit and --csv take one record, or the shards of one sweep");
  } else {
    const auto document = with_shortfalls(document_of(report), shortfalls);
    if (!outputs.json.empty()) {
      save_record(outputs.json, record_as_json(report));
    }
    write_document(document, outputs);
    tell(document, outputs.view, outputs.files());
  }
  const auto status =
      conclude(shortfalls, std::ranges::any_of(report.runs, [](const report::SavedRun& saved) {
                 return report::has_finding(saved.record);
               }));
  // As when it was found, an error in the hardware outweighs work that was left undone.
  const bool has_faulty_device =
      std::ranges::any_of(report::runs_of<devices::Record>(report),
                          [](const auto& saved) { return has_finding(*saved.record); });
  return has_faulty_device ? found_something : status;
}

}  // namespace

Command report_command() {
  const auto given = std::make_shared<ReportOptions>();
  Command command{"report", "Show saved runs again, or merge those of several machines"};
  command.run = [given] { return run(*given); };
  command.options
      .values("records", Option::Takes::several, "FILE", given->request.files,
              "What --json wrote; the shards of a sweep count as one")
      .required = true;
  command.options.threads(given->request.threads);
  add_report_options(command.options, given->outputs);
  command.footer =
      R"(The status is 2 if any of the runs could not do all its work, and else 1 if any has a finding.

Examples:
  ulpscope report h100.json --html h100.html
  ulpscope report a100.json h100.json laptop.json --html all.html
  ulpscope report sweep.json --svg plots --markdown tables.md)";
  return command;
}

}  // namespace ulpscope
