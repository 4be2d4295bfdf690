#pragma once

#include <string>
#include <vector>

#include "reference/format.h"

// Seeded kernels with shared memory, barriers, shuffles, votes and loops.
namespace ulpscope::test {

struct KernelResults {
  std::vector<Bits> bits;  // Every NaN is made the same.
  std::vector<bool> is_uncertain;
};

std::string generated_kernel(std::uint64_t seed);

/// Each kernel's results on that target, from `first_seed` on.
std::vector<KernelResults> run_generated_kernels(const std::string& target,
                                                 std::uint64_t first_seed, std::size_t count);

}  // namespace ulpscope::test
