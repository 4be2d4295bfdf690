#pragma once

#include "reference/rounding.h"
#include "src/commands/explain/record/record.h"
#include "src/program/expression/typed_value.h"

// What becomes of an exact value in a format.
namespace ulpscope::explain {

/// Every digit if there are few enough, else enough to show what rounding to `format` loses.
Digits digits_of(const Real& value, const Format& format);

Delivery describe_delivery(const Format& format, const Real& unrounded, const Rounded& rounded);

/// Throws for a pattern that is wider than the format, or was typed with other fields.
Rounded store(const TypedValue& value, const Format& format, Rounding rounding);

StoredValue describe_storage(const std::string& name, const TypedValue& value, const Format& format,
                             Rounding rounding);

}  // namespace ulpscope::explain
