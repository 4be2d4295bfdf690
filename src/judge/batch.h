#pragma once

#include <cstdint>
#include <vector>

#include "reference/evaluate.h"

namespace ulpscope {

/// Consecutive cases of one subject with the reference's answers, which serve every target.
struct Batch {
  Batch(const Subject& of, std::uint64_t first_index, Cases operands)
      : subject(of),
        first(first_index),
        cases(std::move(operands)),
        expected(evaluate(of, cases)) {}

  Subject subject;
  std::uint64_t first;
  Cases cases;
  std::vector<Expected> expected;
};

}  // namespace ulpscope
