#pragma once

#include "src/commands/check/record/record.h"

namespace ulpscope::check {

/// A command that gives the witness's bits again: explain, or check for a long sum or a product.
std::string replay_command(const Record& record, const Result& result, const Witness& witness);

}  // namespace ulpscope::check
