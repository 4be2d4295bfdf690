#pragma once

#include "src/commands/explain/record/record.h"
#include "src/program/expression/expression.h"
#include "src/program/expression/typed_value.h"

// Which formats to work in, where the user may have named none.
namespace ulpscope::explain {

using Formats = std::vector<const Format*>;

Formats named_formats(const Request& request);

/// Those that the value's spelling suggests, or else the usual ones. Throws if none fits its bits.
Formats formats_for(const TypedValue& value);

/// The one format that was named, or else `usual`.
const Format& named_format(const Request& request, const Format& usual);

struct FormatChoice {
  const Format* format;
  bool is_guess;  // Nothing that was typed says so, and the user may well be thinking of double.
};

/// The format that was named, or that the bit patterns fit, or that constants such as DBL_MAX and
/// suffixes imply. Else f32.
FormatChoice format_for(const Request& request, const Expression& expression,
                        const std::vector<Assignment>& assignments);

/// Throws if C would do a step in float, with another result than it has in `wide`. The workings
/// are those of the expression in f32 and f64.
void require_same_as_c(const Expression& expression, const std::vector<Assignment>& assignments,
                       const Workings& narrow, const Workings& wide);

}  // namespace ulpscope::explain
