#pragma once

#include "src/commands/explain/record/record.h"

// The sentences with which a report opens.
namespace ulpscope::explain {

/// What becomes of the value in the first two formats, or else what those formats are.
std::vector<Statement> answer_on_formats(const Record& record);

/// Says that a run of 0s and 1s was read as a decimal, if it might have been meant as bits.
std::string doubt_about_digits(const Record& record);

/// What the expression gives, in each format and on each target.
std::vector<Statement> answer_on_expression(const Record& record);

/// How the result as written stands to the exact one, and the step that did most to it.
std::string accuracy_of(const Workings& workings);

}  // namespace ulpscope::explain
