#pragma once

#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

/// The note, with its line of source below it.
Statement note_statement(const AuditNote& note);

/// A section for each of the function's witnesses, with its results and their causes.
std::vector<Block> witness_blocks(const Record& record, const FunctionReport& function);

/// The source, with each cause and note under its line. Empty if the record has no line of it.
std::vector<Block> annotated_source(const Record& record, const FunctionReport& function);

/// What a routine's audit covered, and its findings. The function must have a `routine`.
std::vector<Block> routine_blocks(const FunctionReport& function);

/// The tolerances that held, which may be none.
Section tolerance_facts(const RoutineReport& routine);

/// The builds of a study, by their results and one by one. The function must have a study.
std::vector<Block> study_blocks(const FunctionReport& function);

/// How many results the builds of a study gave, and which builds are the fastest.
Statement study_verdict(const FunctionReport& function);

}  // namespace ulpscope::audit
