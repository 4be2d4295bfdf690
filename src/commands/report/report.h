#pragma once

#include "src/commands/common/circumstances.h"
#include "src/commands/report/saved_run.h"
#include "support/context.h"

namespace ulpscope::report {

struct Report {
  std::vector<SavedRun> runs;
};

struct Request {
  std::vector<std::string> files;
  unsigned threads = 0;
};

/// Reads the files, and merges the shards among them into one run.
Report run(const Request& request, Context& context);

/// Those of all the runs, each after its run's name if there are several.
std::vector<std::string> shortfalls_of(const Report& report);

/// The runs whose records are of one command.
template <class OneRecord>
std::vector<Run<OneRecord>> runs_of(const Report& report) {
  std::vector<Run<OneRecord>> runs;
  for (const SavedRun& run : report.runs) {
    if (const auto* record = std::get_if<OneRecord>(&run.record)) {
      runs.push_back({run.name, record});
    }
  }
  return runs;
}

/// Runs of check are compared with each other, and so are those of sweep. Others follow in turn.
Document document_of(const Report& report);

std::string record_as_json(const Report& report);

}  // namespace ulpscope::report
