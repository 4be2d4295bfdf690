#include "src/program/replay/patterns.h"

namespace ulpscope {
namespace {

Term term_of(TracedValues values, const TracedValue& step, int side) {
  Term term{step.operands[side], side == 1 && step.is("sub")};
  while (values[term.number].is("neg")) {
    term = {values[term.number].operands[0], !term.negated};
  }
  return term;
}

bool are_same(TracedValues values, ir::Number a, ir::Number b) {
  const Real& first = values[a].value;
  const Real& second = values[b].value;
  return a == b || (values[a].is_constant && values[b].is_constant && first.is_finite_nonzero() &&
                    second.is_finite_nonzero() && compare(first, second) == 0);
}

std::optional<std::array<Term, 3>> chain_through(TracedValues values, const TracedValue& step,
                                                 int side) {
  const Term outer = term_of(values, step, side);
  const TracedValue& inner = values[outer.number];
  if (!(step.is_sum() ? inner.is_sum() : step.is("mul") && inner.is("mul"))) {
    return std::nullopt;
  }
  std::array terms{term_of(values, inner, 0), term_of(values, inner, 1),
                   term_of(values, step, 1 - side)};
  terms[0].negated ^= outer.negated;
  terms[1].negated ^= outer.negated && step.is_sum();
  return terms;
}

}  // namespace

std::optional<std::array<Term, 2>> product_in(TracedValues values, const TracedValue& step,
                                              int side) {
  if (!step.is_sum()) {
    return std::nullopt;
  }
  const Term term = term_of(values, step, side);
  const TracedValue& product = values[term.number];
  // Compilers write x * x for pow(x, 2).
  const bool is_square = product.is("pow") && values[product.operands[1]].is_constant &&
                         to_double(values[product.operands[1]].value) == 2;
  if (!product.is("mul") && !is_square) {
    return std::nullopt;
  }
  return {{{{product.operands[0], term.negated}, {product.operands[is_square ? 0 : 1], false}}}};
}

std::optional<std::array<Term, 3>> chain_in(TracedValues values, const TracedValue& step) {
  if (!step.is_sum() && !step.is("mul")) {
    return std::nullopt;
  }
  const auto first = chain_through(values, step, 0);
  return first ? first : chain_through(values, step, 1);
}

std::optional<Term> after_cancelling(TracedValues values, const TracedValue& step) {
  for (int side = 0; side < 2 && step.is_sum(); ++side) {
    const auto terms = chain_through(values, step, side);
    for (int inner = 0; terms && inner < 2; ++inner) {
      if (are_same(values, (*terms)[inner].number, (*terms)[2].number) &&
          (*terms)[inner].negated != (*terms)[2].negated) {
        return (*terms)[1 - inner];
      }
    }
  }
  return std::nullopt;
}

bool recovers_conversion_error(TracedValues values, const TracedValue& step) {
  if (!step.is_sum()) {
    return false;
  }
  std::array terms{term_of(values, step, 0), term_of(values, step, 1)};
  const bool are_distinct = terms[0].number != terms[1].number;
  for (Term& term : terms) {
    for (const TracedValue* one = &values[term.number];
         one->arity == 1 && one->step.instruction->operation->family == Family::conversion;
         one = &values[term.number]) {
      term.number = one->operands[0];
    }
  }
  return are_distinct && terms[0].number == terms[1].number && terms[0].negated != terms[1].negated;
}

bool recovers_product_error(TracedValues values, const TracedValue& step) {
  if (!step.is("fma")) {
    return false;
  }
  const Term addend = term_of(values, step, 2);
  const TracedValue& product = values[addend.number];
  return addend.negated && product.is("mul") &&
         std::minmax(product.operands[0], product.operands[1]) ==
             std::minmax(step.operands[0], step.operands[1]);
}

}  // namespace ulpscope
