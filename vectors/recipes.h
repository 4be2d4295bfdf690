#pragma once

#include <span>
#include <vector>

#include "vectors/sampler.h"

namespace ulpscope {

/// Draws the operands of one case of a particular sort.
using Recipe = void (*)(Sampler& sampler, const Operation& operation, std::span<Real> operands);

/// The sorts of case that test `operation`; a generator takes them in turn.
std::vector<Recipe> recipes_for(const Operation& operation, const Format& format);

}  // namespace ulpscope
