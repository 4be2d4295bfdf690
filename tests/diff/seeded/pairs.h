#pragma once

#include "src/commands/diff/record/record.h"
#include "tests/diff/seeded/machine.h"

// Pairs of results of one computation on two machines, with or without a bug in the second.
namespace ulpscope::test::seeded {

struct Pair {
  std::string description;
  std::string bug;  // Empty if the pair is harmless.
  const Format* format;
  Matrix a;
  Matrix b;
  Matrix sound;  // What `b` is without the bug.
};

struct PairSet {
  std::vector<Pair> pairs;
  int faint_bugs = 0;  // Those that changed something, but too little to be kept.
};

/// Every other pair has a bug. A harmless pair is drawn again if its sides are identical. So is a
/// bug that moves no value by more than twice the largest harmless difference and by two steps.
PairSet draw_pairs(const std::vector<Computation>& computations, std::uint64_t seed, int count);

/// What diff makes of two matrices, once their values are rounded to `format`.
diff::DiffResult compare(const Matrix& a, const Matrix& b, const Format& format,
                         const diff::Tolerance& tolerance = {}, unsigned threads = 1);

}  // namespace ulpscope::test::seeded
