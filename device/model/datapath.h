#pragma once

#include <span>

#include "device/mma_unit.h"
#include "reference/mma.h"

namespace ulpscope {

/// How a tensor core adds up its products. docs/tensor-cores.md states the rules.
struct Datapath {
  enum class Scheme : std::uint8_t {
    aligned,      // Blocks of exact products are cut to a common exponent, added, rounded once.
    through_f16,  // FP8 on the binary16 unit: two interleaved blocks, then c by an IEEE addition.
    fma_chain,
    integer,
  };
  /// Below the exponent of every product.
  static constexpr int no_floor = -1000;

  Scheme scheme = Scheme::aligned;
  std::size_t block = 1;               // Products added in one step.
  int aligned_bits = 0;                // Fraction bits that survive below the common exponent.
  int exponent_floor = no_floor;       // The least common exponent.
  int result_bits = 0;                 // Fraction bits of a block's result.
  Rounding rounding = Rounding::zero;  // Of a block's result.

  // Published models disagree on these. No GPU is known to have any of them.
  bool flushes_subnormals = false;
  bool aligns_to_zero_products = false;
  bool normalises_subnormal_c = false;
  bool keeps_negative_zero = false;
};

/// The result for one case of `MmaCases`, whose length is a multiple of the form's.
Word model_dot(const MmaForm& form, const Datapath& path, std::span<const Word> operands);

/// The same for the aligned scheme, on values of the form's formats.
Word model_dot(const MmaForm& form, const Datapath& path, std::span<const Real> a,
               std::span<const Real> b, const Real& c);

MmaUnit modelled_unit(const MmaForm& form, const Datapath& path);

}  // namespace ulpscope
