#pragma once

#include "src/commands/audit/routine/setting.h"

// Arrays that come with their bounds: Fortran's, std::vector and std::span. Code expects those to
// fit each other, so all that the user has not given have one size.
namespace ulpscope::audit {

/// The slot whose value the others take, if there are bounds to choose.
std::optional<std::size_t> leading_size(const Setting& setting);

/// Gives a value to each bound that has none of its own, and makes optional arguments present.
/// Throws `Error` if those do not fit the values that the user gave.
void settle_bounds(const Setting& setting, LaunchShape& shape, const Draw& draw);

std::int64_t integer_in(const Setting& setting, const LaunchShape& shape, std::size_t slot);

/// In numbers, of an array that has bounds.
std::size_t length_by_bounds(const Setting& setting, const LaunchShape& shape, std::size_t slot);

}  // namespace ulpscope::audit
