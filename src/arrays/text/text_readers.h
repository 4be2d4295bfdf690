#pragma once

#include "src/arrays/text/table_plan.h"

namespace ulpscope {

inline constexpr std::string_view values_left_out =
    "the array was printed with values left out, so they cannot be compared; save it, as with "
    "numpy.save, or print all of it. --ignore sets lines aside";

/// Returns the place and the fault of a line that breaks the plan, and then fills in nothing.
std::string read_table(const TextSource& source, const TablePlan& plan, const ReadOptions& options,
                       bool must_be_table, ArrayFile& into);

/// Reads JSON or printed arrays. False if the text is something else, which throws if it `is_json`
/// by its name.
bool read_nested(const SharedStorage& file, const TextSource& source, const ReadOptions& options,
                 bool is_json, ArrayFile& into);

void read_log(const TextSource& source, const ReadOptions& options, ArrayFile& into);

}  // namespace ulpscope
