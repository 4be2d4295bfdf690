#pragma once

#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

/// The answer about one function, in a sentence or two that name it.
Statement verdict_on(const Record& record, const FunctionReport& function);

/// The answer about a record of several functions, each of which has one of the `verdicts`.
Statement verdict_on_all(const Record& record, const std::vector<Statement>& verdicts);

/// Whether the answer is that one side alone gives a NaN or an infinity.
bool loses_numbers(const FunctionReport& function);

/// The sentences about what keeps the function from a pass, if it has no finding.
std::vector<std::string> obstacles_to_a_pass(const Record& record, const FunctionReport& function);

}  // namespace ulpscope::audit
