#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What is said around the numbers of a text: in titles, comments and rows of units.
namespace ulpscope {

/// With blanks in place of its dates and clock times, so that all else keeps its place. They are
/// added to the `digest`, if there is one.
std::string without_dates(std::string_view line, std::uint64_t* digest = nullptr);

/// Also without the marks that depend on how a table was saved, and with points for decimal commas.
/// A comma between digits stays if the mark is 0, which stands for unknown.
std::string as_plain_remark(std::string_view line, char decimal_mark);

/// Quick, and false only where `without_tensor_facts` would change nothing.
bool may_describe_tensor(std::string_view line);

/// With blanks in place of PyTorch's device=, grad_fn= and requires_grad=, and of the commas that
/// may part them from the values, since a line may break there.
std::string without_tensor_facts(std::string_view line);

/// Not so a rule, or the line in which a spreadsheet names its separator.
bool says_something(std::string_view line);

/// Such as "m/s", "kg m^-3", "[Pa]" or "-".
bool is_unit(std::string_view text);

/// In lower case, except for its units: mW is not MW.
std::string folded_name(std::string_view name);

/// The part of a line from the asterisks that open a banner to those that close it, if any do.
std::string_view banner_in(std::string_view line);

}  // namespace ulpscope
