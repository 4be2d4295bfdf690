#pragma once

#include <variant>

#include "src/commands/atlas/atlas_record.h"
#include "src/commands/audit/record/audit_record.h"
#include "src/commands/check/record/record.h"
#include "src/commands/devices/devices_record.h"
#include "src/commands/diff/record/diff_record.h"
#include "src/commands/sweep/record/sweep_record.h"

namespace ulpscope::report {

using AnyRecord = std::variant<check::Record, sweep::SweepRecord, diff::DiffRecord,
                               audit::AuditRecord, devices::DevicesRecord, atlas::AtlasRecord>;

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
