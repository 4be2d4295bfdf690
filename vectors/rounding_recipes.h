#pragma once

#include "vectors/recipes.h"

/// Cases constructed so that the exact result lies on a rounding boundary, or so near one that only
/// a correct implementation gets it right. Random operands almost never do.
namespace ulpscope::recipe {

void sum_near_tie(Sampler& sampler, const Operation& operation, std::span<Real> x);
void product_tie(Sampler& sampler, const Operation& operation, std::span<Real> x);
void product_near_tie(Sampler& sampler, const Operation& operation, std::span<Real> x);
void quotient_near_tie(Sampler& sampler, const Operation& operation, std::span<Real> x);
void root_near_tie(Sampler& sampler, const Operation& operation, std::span<Real> x);
void product_tie_broken_by_addend(Sampler& sampler, const Operation& operation, std::span<Real> x);
void product_near_half_ulp_of_addend(Sampler& sampler, const Operation& operation,
                                     std::span<Real> x);
void conversion_near_tie(Sampler& sampler, const Operation& operation, std::span<Real> x);
void near_half_integer(Sampler& sampler, const Operation& operation, std::span<Real> x);

}  // namespace ulpscope::recipe
