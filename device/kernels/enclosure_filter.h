// Judges one case of any formula, which is a callable from the operands' enclosures to the exact
// value's.
#pragma once

#include "enclosure_functions.h"
#include "sweep_request.h"
#include "sweep_verdict.h"

namespace ulpscope::filter {

constexpr int most_operands = 4;

// A wider enclosure might decide the rounding, but would not rank the errors.
constexpr double widest_enclosure = 0x1p-10;  // In ULPs.

struct Operands {
  Word bits[most_operands];
};

// Goes through inputs in even steps, with no division but the first.
struct InputWalk {
  Inputs inputs;
  int arity;
  Wide row;
  Wide column = 0;
  Word rows_in_step;
  Word columns_in_step = 0;

  ULPSCOPE_SHARED InputWalk(const Inputs& all, int operands, Wide input, Word step)
      : inputs(all), arity(operands), row(input), rows_in_step(step) {
    if (const Wide length = inputs.columns.size(); arity > 1) {
      row = input / length;
      column = input - row * length;
      rows_in_step = static_cast<Word>(step / length);
      columns_in_step = static_cast<Word>(step - rows_in_step * length);
    }
  }

  ULPSCOPE_SHARED void advance() {
    row += rows_in_step;
    column += columns_in_step;
    if (arity > 1 && column >= inputs.columns.size()) {
      column -= inputs.columns.size();
      ++row;
    }
  }

  // In a format of up to 32 bits, a row is its operand's encoding.
  ULPSCOPE_SHARED Operands operands(const Grid& format) const {
    Operands all{{static_cast<Word>(row) << format.padding_bits}};
    const int width = format.width - format.padding_bits;
    Wide others = inputs.columns.at(column);
    for (int position = arity - 1; position > 0; --position, others >>= width) {
      all.bits[position] = static_cast<Word>(others & ((Wide{1} << width) - 1))
                           << format.padding_bits;
    }
    return all;
  }
};

template <class Holds>
ULPSCOPE_SHARED bool any_operand(const Operands& operands, int arity, const Holds& holds) {
  bool any = false;
  for (int position = 0; position < arity; ++position) {
    any = any || holds(operands.bits[position]);
  }
  return any;
}

// `Formula` has the members operand_grid(), result_grid() and arity().
template <class Formula>
ULPSCOPE_SHARED Enclosure enclose(const Formula& formula, const Operands& operands,
                                  bool flush = false) {
  const Grid format = formula.operand_grid();
  Enclosure values[most_operands]{};
  for (int position = 0; position < formula.arity(); ++position) {
    const Word bits = operands.bits[position];
    values[position] =
        point(format.value_of(flush && format.is_subnormal(bits) ? bits & format.sign() : bits));
  }
  return formula(values);
}

template <class Formula>
ULPSCOPE_SHARED bool judge_enclosed(const SweepRequest& request, const Formula& formula,
                                    const Operands& operands, Wide got, Verdict& verdict) {
  const Grid format = formula.operand_grid();
  const Grid grid = formula.result_grid();
  const Enclosure exact = enclose(formula, operands);
  if (grid.kind >= Grid::Kind::binary64) {
    return judge_wide_result(grid, got, exact, verdict);
  }
  const Correct correct(grid, exact);
  bool is_decided =
      correct.is_decided && !((correct.outer - correct.inner) * correct.scale > widest_enclosure);
  verdict = verdict_on(grid, request.flushes, static_cast<Word>(got), correct, [&] {
    if (!any_operand(operands, formula.arity(),
                     [&](Word bits) { return format.is_subnormal(bits); })) {
      return false;
    }
    if (formula.arity() == 1) {
      return grid.is_same(got, request.result_at_zero[operands.bits[0] >> (format.width - 1)]);
    }
    const Correct flushed(grid, enclose(formula, operands, true));
    is_decided = is_decided && flushed.is_decided;
    return grid.is_same(got, flushed.bits);
  });
  if (verdict.finding == no_finding) {
    return is_decided;
  }
  if (any_operand(operands, formula.arity(), [&](Word bits) { return format.is_nan(bits); })) {
    return is_decided &&
           !grid.is_nan(got);  // A signalling NaN may give a NaN where a quiet one may not.
  }
  if (request.is_expression && exact.low != exact.low) {
    verdict = {};
    verdict.has_no_answer = true;
  }
  return is_decided;
}

// `direction` is as in FunctionFacts.
ULPSCOPE_SHARED bool steps_wrong_way(const Grid& grid, Word previous, Word got, int direction) {
  return (grid.value_of(got) - grid.value_of(previous)) * direction < 0;
}

}  // namespace ulpscope::filter
