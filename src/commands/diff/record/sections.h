#pragma once

#include <span>

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// Whether the differences look like rounding. Empty if none was assessed.
std::optional<Statement> assessment_of(const Record& record);
Statement assessment_of(const DiffResult& result);

/// That assessment, whether the files pass, and how large their differences are.
std::vector<Statement> answer_to(const Record& record);

Blocks next_steps_after(const Record& record);

struct VariableLayout {
  Shown shown;
  bool is_alone;        // If so, no table of variables or files takes up room in the terminal.
  bool has_map;         // False where the map is the picture at the top of the page.
  bool has_assessment;  // False where the answer is about this variable alone.
};

/// Everything that is known of one variable.
Section variable_section(const DiffResult& result, const VariableLayout& layout);

/// A row for each variable. `by_interest` is all of them, the most interesting first.
Section variable_overview(const Record& record, std::span<const DiffResult* const> by_interest);

/// A row for each file.
Section folder_overview(const FolderSummary& folders);

}  // namespace ulpscope::diff
