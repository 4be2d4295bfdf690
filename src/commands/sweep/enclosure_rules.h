#pragma once

#include "src/commands/sweep/enclosed_formula.h"

namespace ulpscope::sweep {

/// How to enclose an operation: a function, and its text in `grid`, `a`, `b` and `c`.
struct EnclosureRule {
  const char* operation;
  EnclosedFormula::Enclose enclose;
  const char* text;
};

/// Null for an operation that has a twin instead, or nothing.
const EnclosureRule* enclosure_rule_for(const Operation& operation);

/// Empty for a Bessel function, whose twin is too weak at large arguments.
std::optional<filter::Outline> outline_of(const Twin& twin);

}  // namespace ulpscope::sweep
