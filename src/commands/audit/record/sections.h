#pragma once

#include "src/commands/audit/record/record.h"

// The parts of an audit's report about one function.
namespace ulpscope::audit {

/// The line, with a mark at its column if it has one.
Listing listing_at(const SourcePlace& place);

/// The note, with its line of source below it.
Statement note_statement(const AuditNote& note);

/// Each cause once, with its line and the experiment that showed it.
Section cause_section(const Record& record, const FunctionReport& function);

/// A section for each of the function's witnesses, with its results.
std::vector<Block> witness_blocks(const Record& record, const FunctionReport& function);

/// The source, with each cause and note under its line. Empty if the record has no line of it.
std::vector<Block> annotated_source(const Record& record, const FunctionReport& function);

/// How often each target differs from the first, and by how much.
Section comparison_section(const FunctionReport& function);

/// The same as a picture, for all functions. Empty if there are too few results to draw.
std::vector<Block> comparison_plot(const Record& record);

/// The tolerances, flags and changes to the source that were tested, and other advice.
Blocks next_steps_for(const Record& record, const FunctionReport& function);

/// The agreement, accuracy and speed before and after each change of flags.
Section fix_section(const Record& record, const FunctionReport& function);

/// The builds of a study, by their results and one by one. These three need a function with a
/// study.
std::vector<Block> study_blocks(const FunctionReport& function);
std::vector<Block> study_plot(const FunctionReport& function);

/// How many builds keep the first one's bits, and which are the fastest.
std::string study_answer(const FunctionReport& function);

}  // namespace ulpscope::audit
