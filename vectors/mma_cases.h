#pragma once

#include "reference/mma.h"

namespace ulpscope {

/// Cases `first` to `first + count` of the endless sequence that `seed` names. They depend on the
/// form's formats alone, and take turns among ordinary values, wide exponents, subnormals,
/// cancellation, terms at the edge of alignment, underflow, overflow and special values.
MmaCases adversarial_mma_cases(const MmaForm& form, std::uint64_t seed, std::uint64_t first,
                               std::size_t count);

}  // namespace ulpscope
