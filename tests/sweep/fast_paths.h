#pragma once

#include <string>

// Checks of each filter that are the same on a CPU and on a GPU.
namespace ulpscope::test {

void expect_halves_to_agree_with_mpfr(const std::string& target);
void expect_roundings_to_agree_with_mpfr(const std::string& target);
void expect_conversions_to_agree_with_mpfr(const std::string& target);
void expect_expressions_to_agree_with_mpfr(const std::string& target);
void expect_large_blocks_to_agree_with_mpfr(const std::string& target);
void expect_planted_results_to_be_found(const std::string& target);

}  // namespace ulpscope::test
