#pragma once

#include "src/commands/diff/record/record.h"

// Names, places and figures, as every form of diff's output words them.
namespace ulpscope::diff {

/// Text from a file, with control bytes and what is not UTF-8 escaped.
std::string printable(std::string_view text);

/// The variable's name, after its file's if there are several.
std::string label_of(const DiffResult& result);

/// Such as "[1,2]", "[3].imag" or "[7], line 9 column 2".
std::string position_text(const DiffElement& element);

/// One of a result's hex values in decimal, or nothing for a string.
std::string value_text(const DiffResult& result, const std::string& hex);

/// The absolute value of one of a result's hex values, or 0 for a string.
double magnitude_of(const DiffResult& result, const std::string& hex);

bool holds_floats(const DiffResult& result);

/// Whether the largest difference is measured against the largest value, and not pair by pair.
bool has_scale(const DiffResult& result);

/// The values that have a special difference of that kind, such as "class-change".
std::uint64_t count_of(const DiffResult& result, std::string_view kind);

bool has_hint(const DiffResult& result, std::string_view kind);

/// 3 for beyond rounding, 2 for unclear, 1 for rounding-sized, and otherwise 0.
int concern_of(const DiffResult& result);

/// The result at which the error jumps, or null.
const DiffResult* result_at_jump(const Record& record);

/// The hint that --format f32 may be needed, or null.
const DiffHint* widening_hint_of(const DiffResult& result);

/// A whole number of ULPs.
std::string ulps_text(double ulps);

/// The option that sets a limit, such as "--max-ulp".
const char* option_for(std::optional<double> Tolerance::* limit);

/// Such as "4 ULPs or 1e-06 absolute"; empty if none is given.
std::string tolerance_text(const Tolerance& tolerance);

/// Such as "2 of 6 values differ".
std::string differing_text(std::uint64_t differing, std::uint64_t values);

/// Three significant digits.
std::string figure(double value);

/// Two significant digits, such as "2.5" or "1,200".
std::string amount_text(double amount);

/// Such as "1.5%" or "2e-07".
std::string share_text(double share);

std::string deviation_text(const std::string& kind);

/// The first few names, and how many more there are.
std::string some_of(std::vector<std::string> names);

/// Why a result with failing values fails, and where first.
std::string failure_text(const DiffResult& result);

}  // namespace ulpscope::diff
