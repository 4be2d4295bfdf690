#pragma once

#include <variant>

#include "src/commands/atlas/record.h"
#include "src/commands/audit/record/record.h"
#include "src/commands/bisect/record/record.h"
#include "src/commands/check/record/record.h"
#include "src/commands/devices/record.h"
#include "src/commands/diff/record/record.h"
#include "src/commands/sweep/record/record.h"
#include "src/commands/trace/record/record.h"

namespace ulpscope::report {

using AnyRecord = std::variant<check::Record, sweep::Record, diff::Record, audit::Record,
                               devices::Record, atlas::Record, bisect::Record, trace::Record>;

struct SavedRun {
  std::string file;
  AnyRecord record;
  std::string name{};  // As much of the path as tells it from the others.
};

/// Throws, naming the file and the place, unless it holds a record that can be shown.
SavedRun read_run(const std::string& file);

const std::vector<std::string>& not_done_in(const AnyRecord& record);

bool has_finding(const AnyRecord& record);

}  // namespace ulpscope::report
