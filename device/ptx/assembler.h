#pragma once

#include "device/ptx/program.h"

// What ptxas does to a program's values after NVRTC is done with it. docs/inside/models.md has the
// rules and how they were found.
namespace ulpscope::ptx {

enum class Contraction : std::uint8_t {
  none,
  as_ptxas,
  // For compilers that can no longer be asked, so any choice between two products is in doubt.
  fused,
  truncated,  // Binary32 gets the multiply-add of compute capability 1.x.
};

/// Whether to mark the results that hang on a choice which ptxas may make otherwise. There is no
/// need for code whose outcome on the real GPU is known to be the predicted one.
/// In a kernel, where ptxas moves and unrolls much more, `wide` doubts each product that is not
/// fused.
enum class Doubts : std::uint8_t { marked, wide, left_out };

enum class Folding : std::uint8_t { all, integers };

/// Folds constants, forwards copies, and drops what nothing reads.
void simplify(Program& program, Folding folding = Folding::all);

/// Drops the branches that lead to the next step anyway, and the labels that no branch leads to.
void drop_idle_jumps(Program& program);

/// Moves into registers the local variables whose addresses are only loaded from and stored to.
/// Returns whether there were any.
bool keep_locals_in_registers(Program& program);

/// Applies the identities of real arithmetic that ptxas takes to hold for approximations too.
void apply_identities(Program& program);

/// Fuses products with the sums that they feed.
void contract(Program& program, Contraction contraction, Doubts doubts);

/// ptxas may unroll a loop of a known count, and then folds the special functions of its counter.
void doubt_unrolled_constants(Program& program);

inline Program assemble(Program program, Contraction contraction, Doubts doubts = Doubts::marked) {
  simplify(program);
  apply_identities(program);
  simplify(program);
  contract(program, contraction, doubts);
  if (doubts != Doubts::left_out) {
    doubt_unrolled_constants(program);
  }
  simplify(program);
  drop_idle_jumps(program);
  return program;
}

/// Makes unoptimised code quicker to run, and leaves every floating-point operation as it is.
inline Program tidied(Program program) {
  // A parameter that becomes a register may hold the address of another variable.
  constexpr int most_rounds = 4;
  int round = 0;
  do {
    drop_idle_jumps(program);
    simplify(program, Folding::integers);
  } while (++round < most_rounds && keep_locals_in_registers(program));
  drop_idle_jumps(program);
  return program;
}

}  // namespace ulpscope::ptx
