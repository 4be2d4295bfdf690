#include "src/commands/report/saved_run.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

/// Whatever is accepted must print, and must read back the same once it has been written.
void read_and_print(std::string_view bytes) {
  const auto json_of = [](const report::SavedRun& run) {
    return std::visit([](const auto& record) { return record_as_json(record); }, run.record);
  };
  const report::SavedRun run = report::read_run(as_file("record.json", bytes));
  const auto json = json_of(run);
  require(json_of(report::read_run(as_file("record.json", json))) == json,
          "a written record reads back the same");
  report::has_finding(run.record);
  std::visit(
      [](const auto& record) {
        require(
            !as_text(document_of(record), {true}).empty() && !as_html(document_of(record)).empty(),
            "a record prints");
      },
      run.record);
}

const Registration record_fuzzer("record", read_and_print);

}  // namespace
}  // namespace ulpscope::fuzz
