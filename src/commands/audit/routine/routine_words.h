#pragma once

#include "src/commands/audit/routine/examination.h"

// Sentences about a routine's audit as a whole.
namespace ulpscope::audit {

/// The launches, the sizes and the values that were compared, and how many of them exactly.
std::string covered_text(const Setting& setting, const Examination& examination);

/// Such as ". To try only your program's values, add --range x=LO:HI". Empty if every input has a
/// range.
std::string range_advice(const Setting& setting, const Trial& trial);

/// What ulpscope has assumed or put in place of something, and the user should know of.
std::vector<AuditNote> routine_notes(const Setting& setting, const Examination& examination);

/// For each output that only one of the two has.
std::vector<AuditNote> unpaired_notes(const Setting& setting, const Trial& trial);

/// If an array is read by one version before it is written, and only written by the other, why that
/// leaves the verdict open. Otherwise empty.
std::string doubt_about_zeros(const Setting& setting, const Trial& trial);

/// Such as "between f and f_cpu", or for one source "in f between gcc and cuda".
std::string parties_text(const Setting& setting);

/// For the verdict `rounding`. It also sets `more_accurate`.
std::string rounding_text(const Setting& setting, const std::vector<CauseExplanation>& causes,
                          const FunctionReport& function, RoutineReport& routine);

/// For the verdict on a fault, a race or the use of something unset in `trial`.
std::string fault_text(const Setting& setting, const Trial& trial, const RoutineFinding& fault);

}  // namespace ulpscope::audit
