#pragma once

#include "src/commands/audit/routine/judgement.h"

// Words for what is wrong with a launch.
namespace ulpscope::audit {

/// Empty for no line.
std::optional<SourcePlace> place_in_version(const Setting& setting, std::size_t version,
                                            ptx::SourceLine line);

/// Such as "thread 3 of block (0, 1)". `thread` is counted through the grid. A function has its
/// name.
std::string thread_text(const Setting& setting, const Trial& trial, std::size_t version,
                        std::uint64_t thread);

/// The trial must have a fault.
RoutineFinding fault_finding(const Setting& setting, const Trial& trial);
RoutineFinding race_finding(const Setting& setting, const Trial& trial, std::size_t version);
RoutineFinding unset_finding(const Setting& setting, const Trial& trial, std::size_t version,
                             const routine::UnsetUse& use);

/// Where the user has given no length, an array is taken to end where the rival stops using it.
/// This finds an access of the routine beyond that.
std::optional<RoutineFinding> overrun_finding(const Setting& setting, const Trial& trial);

}  // namespace ulpscope::audit
