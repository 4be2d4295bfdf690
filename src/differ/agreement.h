#pragma once

#include "src/differ/batch.h"
#include "src/differ/tally.h"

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
AgreementTally compare_targets(const Batch& batch, const BitArray& first, const BitArray& second);

}  // namespace ulpscope
