#include "src/commands/report/implied_shortfalls.h"

#include <algorithm>

#include "src/commands/atlas/atlas.h"
#include "src/commands/audit/builds/function_sources.h"
#include "src/commands/check/check.h"
#include "src/commands/common/skipped.h"
#include "src/commands/sweep/sweep.h"

namespace ulpscope::report {
namespace {

using Strings = std::vector<std::string>;

Strings implied_by(const check::Record& record) { return shortfalls_of(record, std::nullopt); }
Strings implied_by(const sweep::Record& record) { return shortfalls_of(record); }
Strings implied_by(const atlas::Record& record) { return shortfalls_of(record); }
Strings implied_by(const bisect::Record& record) { return record.not_done; }
Strings implied_by(const trace::Record& record) { return record.not_done; }

Strings implied_by(const devices::Record& record) {
  return record.full_command == devices::Record::command ? Strings{} : shortfalls_of(record);
}

Strings implied_by(const diff::Record& record) {
  Strings shortfalls(record.interrupted ? 1 : 0, "interrupted");
  for (const auto& problem : record.problems) {
    if (problem.is_shortfall()) {
      shortfalls.push_back(problem.message);
    }
  }
  return shortfalls;
}

Strings implied_by(const audit::Record& record) {
  const auto& request = record.request;
  Strings shortfalls;
  if (!request.study && (!request.targets.empty() || request.config)) {
    shortfalls = shortfalls_of(record.skipped);
  }
  bool has_result = false;
  for (const auto& function : record.functions) {
    // A suite of benchmarks is expected to hold some that cannot be run.
    const bool is_of_suite = request.functions.empty() && audit::is_fpcore_file(function.file);
    if (function.refused && !is_of_suite) {
      shortfalls.push_back(function.name + ": " + *function.refused);
    }
    has_result = has_result || !function.refused;
  }
  if (record.interrupted || !has_result) {
    shortfalls.emplace_back(record.interrupted ? "interrupted" : "nothing was compared");
  }
  return shortfalls;
}

}  // namespace

std::vector<std::string> implied_shortfalls(const AnyRecord& record) {
  return std::visit([](const auto& one) { return implied_by(one); }, record);
}

}  // namespace ulpscope::report
