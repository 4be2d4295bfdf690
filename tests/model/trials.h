#pragma once

#include <string>
#include <vector>

#include "device/target.h"

// Code and inputs on which the model is held against a real GPU, or a recording of one.
namespace ulpscope::test {

struct Trial {
  std::string name;
  Kernel kernel;
  Cases cases;
};

/// Every operation, format and rounding that the capability has, on up to `most` generated cases.
std::vector<Trial> catalogue_trials(int capability, std::size_t most);

/// PTX instructions one at a time, most of which the catalogue does not reach.
std::vector<Trial> instruction_trials(std::size_t cases);

/// Seeded programs of arithmetic, calls of the math library, branches, loops and arrays.
std::vector<Trial> program_trials(std::uint64_t first_seed, std::size_t count, std::size_t cases);

/// Such a program by itself. It sets `result` from a, b, c, d and the integer i.
std::string random_statement(std::uint64_t seed, const Format& format);

/// A kernel named `name` that runs `statement` on four operands.
Kernel kernel_of(const std::string& name, const Format& format, const std::string& statement);

/// Each trial's output on the target. NaNs that binary64 arithmetic may have passed on are made all
/// the same, since which of two payloads survives depends on how ptxas orders the operands.
std::vector<KernelOutput> run_trials(const std::string& target, const std::vector<Trial>& trials);

}  // namespace ulpscope::test
