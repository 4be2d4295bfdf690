#pragma once

#include "device/model/tensor_core.h"

namespace ulpscope {

inline constexpr const char* model_is_unverified =
    "PTX ISA, mma: the rounding is unspecified, and no recording supports a model of it here";

/// Whether a GPU may give `got` for c + sum of a[i] b[i], though its model gives other bits. That
/// needs a case that no recording of its generation vouches for, and an error that cutting terms
/// and flushing subnormals could cause. `core` is null for a GPU with no model.
bool may_depart_from_model(const TensorCore* core, const MmaForm& form, std::span<const Real> a,
                           std::span<const Real> b, const Real& c, Bits got);

/// The same for one case of `MmaCases`.
bool may_depart_from_model(const TensorCore* core, const MmaForm& form,
                           std::span<const Word> operands, Bits got);

/// The same for a case of binary32 dot or matmul, on a GPU that first narrows its operands.
bool product_may_depart_from_model(int capability, const Format& narrowed,
                                   std::span<const Bits> operands, Bits got);

}  // namespace ulpscope
