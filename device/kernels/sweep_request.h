// What a judge is told of the inputs to take, and what it cannot decide.
#pragma once

#include "sweep_estimate.h"
#include "sweep_summary.h"

namespace ulpscope::filter {

// The encodings that one operand runs through: those of one sign, then those of the other.
struct Axis {
  Wide first[2];
  Wide count[2];

  ULPSCOPE_SHARED Wide size() const { return count[0] + count[1]; }
  ULPSCOPE_SHARED Wide at(Wide rank) const {
    return rank < count[0] ? first[0] + rank : first[1] + (rank - count[0]);
  }
};

// An input is a number: its row, which chooses the first operand, times the length of a row, plus
// its column, which holds the other operands' encodings one after another.
struct Inputs {
  Axis rows;
  Axis columns;
};

// Consecutive inputs to judge, and what is known of the target.
struct SweepRequest {
  FunctionFacts facts;
  Inputs inputs;
  Wide seed;
  Wide first;
  Wide last;
  Wide range_start;   // The input whose predecessor lies outside the sweep.
  Wide block_length;  // Each multiple of this begins a block, which gets a summary.
  bool flushes;
  bool is_expression;      // It has no answer where numbers give a NaN, as in 0/0.
  Wide result_at_zero[2];  // For +0 and -0: what a flushed input gives.
};

// An input, and the result that a filter could not judge.
struct Undecided {
  Wide input;
  Wide got;
};

// A GPU counts all undecided cases, and lists this many.
constexpr Word undecided_capacity = 1 << 16;

// Up to `block_size` inputs at which a GPU compares two builds, and what it finds.
struct ComparedRun {
  Wide first;
  Wide count;
};

struct Difference {
  Word count;
  Word from_end;  // `block_size` less the place of the first.
};

constexpr Word blocks_per_compared_run = 8;

}  // namespace ulpscope::filter
