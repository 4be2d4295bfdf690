#pragma once

#include <span>

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// The bits of A and B at one place.
Card element_card(const DiffResult& result, const DiffElement& element);

/// Everything that is known of one variable.
Section variable_section(const DiffResult& result, Shown shown);

/// A row for each variable. `by_interest` is all of them, the most interesting first.
Section variable_overview(const Record& record, std::span<const DiffResult* const> by_interest);

/// A row for each file, and a plot of their errors.
Section folder_overview(const FolderSummary& folders);

}  // namespace ulpscope::diff
