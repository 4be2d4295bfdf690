#pragma once

#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

/// Such as "the targets differ: contraction", followed by what the comparison does not cover.
std::string verdict_text(const Record& record, const FunctionReport& function);

/// The sentences about what the comparison does not cover; empty if it covers all.
std::string left_out_text(const FunctionReport& function);

}  // namespace ulpscope::audit
