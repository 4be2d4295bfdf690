#pragma once

#include <algorithm>

#include "src/output/document.h"
#include "src/output/phrases.h"
#include "src/output/skipped.h"
#include "src/targets/environment_record.h"

// The parts of a report that say where the work ran, and what did not run.
namespace ulpscope {

/// One of several records that are compared. Its name is empty if it stands alone.
template <class AnyRecord>
struct Run {
  std::string name;
  const AnyRecord* record;
};

/// The flags that decide a target's arithmetic.
std::string flags_of(const Compiler& compiler);

/// CPUs first, then GPUs by compute capability and toolkit.
bool comes_before(const Compiler& a, const Compiler& b);

/// The hardware and the versions in one line.
std::string machine_of(const Environment& environment);

/// What ran, and with which command lines.
void add_environment(Section& section, const std::string& run, const Environment& environment);

/// The closing section of a report that is always of one run.
Section machine_section(const Environment& environment);

/// Says what did not run. `run` is empty if there is only one.
void add_shortfalls(Document& document, const std::string& run, const std::vector<Skipped>& skipped,
                    bool interrupted);

/// Whether all that was asked for was done.
template <class AnyRecord>
bool is_complete(const AnyRecord& record) {
  return !record.interrupted && record.not_done.empty();
}

template <class AnyRecord>
bool are_complete(const std::vector<Run<AnyRecord>>& runs) {
  return std::ranges::all_of(runs, [](const auto& run) { return is_complete(*run.record); });
}

/// The verdict in place of a pass, for a run that is not complete.
Statement no_finding_so_far();

/// The subtitle, what did not run, and the closing section on the environments.
template <class AnyRecord>
void add_circumstances(Document& document, const std::vector<Run<AnyRecord>>& runs) {
  Section section{"Machines and command lines", {}, Shown::page_only};
  std::vector<std::string> names;
  for (const auto& [name, record] : runs) {
    add_shortfalls(document, name, record->skipped, record->interrupted);
    add_environment(section, name, record->environment);
    names.push_back(name);
  }
  document.subtitle = runs.size() == 1 ? machine_of(runs.front().record->environment)
                                       : "Runs: " + listed(names, 12);
  document.sections.push_back(std::move(section));
}

}  // namespace ulpscope
