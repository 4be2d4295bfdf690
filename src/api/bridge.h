#pragma once

#include "reference/decimal.h"
#include "reference/evaluate.h"
#include "reference/measures.h"
// This comes last: after it, `Format` and `Rounding` are ambiguous in namespace ulpscope. Inside
// ulpscope::v1 they are the public types, and `ulpscope::Format` is the reference's.
#include "ulpscope/ulpscope.h"

namespace ulpscope::v1 {

const ulpscope::Format& row_of(Format format);
ulpscope::Rounding mode_of(Rounding rounding);

inline Real real_of(const Value& value) { return decode(row_of(value.format()), value.bits()); }

/// Throws std::domain_error if the format had no place for the result.
Value value_of(Format format, const Rounded& rounded);

}  // namespace ulpscope::v1
