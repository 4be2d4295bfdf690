#pragma once

#include <variant>

#include "src/atlas/atlas_record.h"
#include "src/audit/record/audit_record.h"
#include "src/devices/devices_record.h"
#include "src/diff/diff_record.h"
#include "src/sweep/sweep_record.h"

namespace ulpscope {

using AnyRecord =
    std::variant<Record, SweepRecord, DiffRecord, AuditRecord, DevicesRecord, AtlasRecord>;

struct SavedRun {
  std::string file;
  AnyRecord record;
  std::vector<std::string> shortfalls;  // What was asked for and not done.
  std::string name{};                   // As much of the path as tells it from the others.
};

/// Throws, naming the file and the place, unless it holds a record that can be shown.
SavedRun read_run(const std::string& file);

bool has_finding(const AnyRecord& record);

}  // namespace ulpscope
