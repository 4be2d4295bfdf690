#pragma once

#include "src/commands/explain/record/record.h"

namespace ulpscope::explain {

/// Describes each format, and the value as it is stored there if one was given.
void add_formats(Document& document, const Record& record);

/// Describes an expression's inputs, steps and results.
void add_expression(Document& document, const Record& record);

}  // namespace ulpscope::explain
