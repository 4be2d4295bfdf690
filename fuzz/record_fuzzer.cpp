#include "fuzz/harness.h"
#include "src/pages/pages.h"
#include "src/report/saved_run.h"
#include "src/terminal/check_report.h"

namespace ulpscope::fuzz {
namespace {

/// Whatever is accepted must print, and must read back the same once it has been written.
void read_and_print(std::string_view bytes) {
  const auto json_of = [](const SavedRun& run) {
    return std::visit([](const auto& record) { return record_as_json(record); }, run.record);
  };
  const SavedRun run = read_run(as_file("record.json", bytes));
  const auto json = json_of(run);
  require(json_of(read_run(as_file("record.json", json))) == json,
          "a written record reads back the same");
  has_finding(run.record);
  std::visit(
      [](const auto& record) {
        require(!record_as_text(record, true).empty() && !as_html(document_of(record)).empty(),
                "a record prints");
      },
      run.record);
}

const Registration registration("record", read_and_print);

}  // namespace
}  // namespace ulpscope::fuzz
