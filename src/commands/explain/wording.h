#pragma once

#include <utility>

#include "src/commands/explain/explain_record.h"
#include "src/output/rows.h"

// The sentences and table rows of an explanation, which the terminal and the page share.
namespace ulpscope::explain {

using Facts = std::vector<Fact>;

/// Such as "0x3dcccccd  0.1".
std::string bits_and_value(const std::string& format, const std::string& bits);

std::string title_of(const ExplainRecord& record);
std::string describe_layout(const std::string& format);

/// Long decimals are shortened unless `every_digit` is set.
Facts value_facts(const StoredValue& value, const std::string& rounding, bool every_digit);
Facts format_facts(const FormatFacts& facts);
Facts step_facts(const ExplainRecord& record, std::size_t step);

Rows values_by_format(const ExplainRecord& record);
/// Every value of a small format that is not negative.
Rows all_values(const std::string& format);
Rows edge_rows(const ExplainRecord& record, const FormatFacts& facts);
Rows input_rows(const ExplainRecord& record);
Rows step_rows(const ExplainRecord& record);
Rows result_rows(const ExplainRecord& record);

/// What the results come to, and why each that parts does.
std::vector<std::string> conclusions(const ExplainRecord& record);

inline constexpr const char* edge_note =
    "C truncates, and leaves the result undefined if that does not fit. Saturating takes the "
    "nearest limit, and 0 for NaN. Wrapping keeps the low bits, as narrowing an integer does.";

}  // namespace ulpscope::explain
