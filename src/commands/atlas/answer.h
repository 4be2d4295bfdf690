#pragma once

#include "src/commands/atlas/record.h"

namespace ulpscope::atlas {

/// Adds the verdict, what goes beyond the documents or has changed, and the next steps.
void add_answer(Document& document, const Record& record);

}  // namespace ulpscope::atlas
