#pragma once

#include "src/commands/diff/record/record.h"

// What a result's histogram shows of its differences, beyond the largest.
namespace ulpscope::diff {

/// A difference above this share of a size is too large to play down.
constexpr double largest_small_share = 1e-4;

/// The distance that at least half of the finite differences do not exceed.
double typical_distance(const DiffResult& result);

/// The pairs of floats that are 2^`bits` ULPs apart or more.
std::uint64_t count_beyond(const DiffResult& result, int bits);

/// At least so many values differ by more than `largest_small_share` of their own size.
std::uint64_t far_apart_count(const DiffResult& result);

/// Whether so few of the differences could lie at values that came near zero by chance.
bool are_few(const DiffResult& result, std::uint64_t count);

}  // namespace ulpscope::diff
