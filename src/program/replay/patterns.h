#pragma once

#include "src/program/replay/replay.h"

// Shapes of arithmetic, as they appear among the traced values before `step`.
namespace ulpscope {

using TracedValues = std::span<const TracedValue>;

struct Term {
  ir::Number number;
  bool negated;
};

/// The two factors, if operand `side` of a sum is a product. The sum's own sign is in the first.
std::optional<std::array<Term, 2>> product_in(TracedValues values, const TracedValue& step,
                                              int side);

/// The three terms of a sum of a sum, or factors of a product of a product, the inner two first.
std::optional<std::array<Term, 3>> chain_in(TracedValues values, const TracedValue& step);

/// What is left of a sum that takes back one of its terms, as b is of (a + b) - a.
std::optional<Term> after_cancelling(TracedValues values, const TracedValue& step);

/// Whether the sum takes a rounded product from the same product unrounded, as fma(a, b, -(a * b)).
bool recovers_product_error(TracedValues values, const TracedValue& step);

/// As in x - (float)x.
bool recovers_conversion_error(TracedValues values, const TracedValue& step);

}  // namespace ulpscope
