#pragma once

#include "src/commands/explain/record/record.h"

// With each step of `brevity` from 0 up, the terminal leaves more to --detail.
namespace ulpscope::explain {

inline constexpr int most_brevity = 5;

/// Describes each format, and the value as it is stored there if one was given.
void add_formats(Document& document, const Record& record, int brevity);

/// Describes an expression's inputs, steps and results.
void add_expression(Document& document, const Record& record, int brevity);

/// For a page: the bits of `what`, which the reader can flip.
Section for_flipping(const std::string& what, const Format& format, const std::string& bits);

}  // namespace ulpscope::explain
