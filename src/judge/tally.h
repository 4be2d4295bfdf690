#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "reference/rounding.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// One case that shows something.
struct Example {
  std::uint64_t index = 0;  // In the whole sequence of cases.
  std::vector<Bits> operands;
  Bits got = 0;
  Bits expected = 0;
  Flags got_flags = 0;
  Flags expected_flags = 0;
};

/// Keeps the example of the lowest rank. Ties go to the lower index, so that the choice is the same
/// however the cases were split.
class Best {
 public:
  bool would_take(double rank, std::uint64_t index) const {
    return !example_ || rank < rank_ || (rank == rank_ && index < example_->index);
  }
  void take(double rank, Example example) {
    rank_ = rank;
    example_ = std::move(example);
  }
  void merge(const Best& other) {
    if (other.example_ && would_take(other.rank_, other.example_->index)) {
      *this = other;
    }
  }

  const std::optional<Example>& example() const { return example_; }

 private:
  double rank_ = 0;
  std::optional<Example> example_;
};

/// Lower for a case that is easier to read and to check by hand.
double complexity(const Format& format, std::span<const Bits> operands, const Real& result);

struct CauseTally {
  std::uint64_t count = 0;
  std::uint64_t undocumented = 0;
  Best witness;  // The simplest undocumented case, or if there is none the simplest.
};

/// What one target did on some cases of one subject. Tallies merge in any order.
struct Tally {
  std::uint64_t cases = 0;
  std::uint64_t uncertain = 0;  // A model's results that are left unjudged, and out of `cases`.
  std::uint64_t misrounded = 0;
  double max_ulp_error = 0;
  Bits max_ulp_distance = 0;
  Best worst;
  std::array<CauseTally, cause_count> by_cause{};
  std::array<std::uint64_t, kind_count> by_kind{};  // A case counts once in each of its kinds.
  bool was_substituted = false;                     // A fast intrinsic ran in the function's place.

  void merge(const Tally& other);
};

}  // namespace ulpscope
