#include "device/ptx/sums.h"

#include <algorithm>

namespace ulpscope::ptx {
namespace {

bool is_only_summed(const Product& product) { return !product.has_other_uses; }
bool is_shared(const Product& product) {
  return is_only_summed(product) && product.sums.size() > 1;
}

/// A product is fused only if that leaves nothing that needs it.
bool can_vanish(const Product& product, const Sums& sums) {
  return is_only_summed(product) && std::ranges::all_of(product.sums, [&](std::size_t place) {
           return !sums.at(place).fused && std::ranges::count(product.sums, place) == 1;
         });
}

int turn_of(const Product& product) {
  if (product.sums.size() == 1) {
    return 0;
  }
  return product.leaves_its_block ? 2 : 1;
}

void fuse(const Product& product, Sums& sums) {
  for (const auto place : product.sums) {
    Sum& sum = sums.at(place);
    sum.fused = std::ranges::find(sum.terms, &product, &Term::product) - sum.terms.begin();
  }
}

/// These are the ways in which an H100 has been seen to depart from the rules.
bool is_unpredictable(const Product& product, const Sums& sums) {
  const auto has_rival = [&](std::size_t place) {
    return std::ranges::any_of(sums.at(place).terms, [&](const Term& term) {
      return term.product != &product && is_shared(*term.product);
    });
  };
  // A sum may be moved to a later block, and take a copy of its product along.
  const bool may_be_duplicated =
      product.has_other_uses &&
      (product.is_negated || (!product.has_other_uses_in_its_block && !product.sums.empty()));
  const bool may_be_unrolled = product.outlives_its_loop && !product.is_needed_in_its_loop;
  return product.is_disguised || may_be_duplicated || may_be_unrolled ||
         (is_shared(product) && std::ranges::any_of(product.sums, has_rival));
}

}  // namespace

void choose_as_ptxas(Sums& sums) {
  for (const int turn : {0, 1, 2}) {
    for (auto& [place, sum] : sums) {
      for (const int position : {0, 1}) {
        for (const Term& term : sum.terms) {
          if (term.position == position && turn_of(*term.product) == turn &&
              can_vanish(*term.product, sums)) {
            fuse(*term.product, sums);
          }
        }
      }
    }
  }
  for (auto& [place, sum] : sums) {
    sum.is_doubtful = std::ranges::any_of(
        sum.terms, [&](const Term& term) { return is_unpredictable(*term.product, sums); });
  }
}

}  // namespace ulpscope::ptx
