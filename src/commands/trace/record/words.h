#pragma once

#include "src/commands/trace/record/record.h"

namespace ulpscope::trace {

/// A kernel's name, with only the start of its template's arguments if they are long.
std::string short_name(const std::string& kernel);

/// Such as "launch 12 (add_forces)", or "a copy of 4,096 bytes to the GPU after launch 11".
std::string call_text(const Call& call);

/// Where the data came from the host. Empty if it has no source.
std::string source_text(const Difference& difference);

/// The answer in a sentence or two.
std::string answer_of(const Record& record);

/// Such as "Launch 3 (divide) is the first to write a NaN, through parameter 2."
std::string non_finite_text(const NonFinite& found, std::string_view what);

/// How far its results spread, and whether it has atomics, in sentences.
std::string culprit_text(const Culprit& culprit);

}  // namespace ulpscope::trace
