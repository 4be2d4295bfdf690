#pragma once

#include <string>

#include "src/commands/common/record.h"

namespace ulpscope {

/// What IEEE 754 says of a behaviour, and who documents it. Empty for one of a later version.
std::string describe_standing(const Variant& variant);

std::vector<Agreement> totals_by_pair(const std::vector<Agreement>& parts);

/// Its deviations, and how it compares with a file.
std::string notes_on(const Result& result);

/// A line for each result.
std::string result_table(const Record& record);

/// For each result, every deviation with its standing, who documents it, and a witness.
std::string deviation_list(const Record& record);

/// A line for each pair of targets, or with `by_operation` one for each operation where they
/// differ.
std::string agreement_table(const Record& record, bool by_operation);

}  // namespace ulpscope
