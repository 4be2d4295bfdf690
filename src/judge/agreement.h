#pragma once

#include "device/kernel.h"
#include "src/judge/batch.h"
#include "src/judge/tally.h"

namespace ulpscope {

/// Two targets side by side. The five counts after `cases` add up to it.
struct AgreementTally {
  std::uint64_t cases = 0;
  std::uint64_t identical = 0;
  std::uint64_t equal_in_value = 0;  // Only a NaN's bits or a zero's sign differ.
  std::uint64_t first_nearer = 0;
  std::uint64_t second_nearer = 0;
  std::uint64_t neither_nearer = 0;
  Best witness;  // Of different values: `got` is the first target's, `expected` the second's.

  void merge(const AgreementTally& other);
};

/// Nearer means nearer to the value that the source has in real arithmetic.
AgreementTally compare_targets(const Batch& batch, const KernelOutput& first,
                               const KernelOutput& second);

struct ModelTally {
  std::uint64_t cases = 0;  // Those that the model is certain of.
  std::uint64_t differing = 0;
  Best witness;

  void merge(const ModelTally& other);
};

/// Bit for bit, but for which NaN a binary64 result is: that depends on how ptxas orders operands.
ModelTally compare_with_model(const Batch& batch, const BitArray& measured,
                              const KernelOutput& modelled);

}  // namespace ulpscope
