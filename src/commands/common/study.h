#pragma once

#include "src/judge/witness.h"
#include "src/output/key_rules.h"

// What a result adds when it is about many terms at once: a tensor-core instruction, a whole matrix
// product or a long reduction. The members are named as their JSON keys.
namespace ulpscope {

/// One property of a tensor core, derived from its results alone.
struct Probe {
  std::string name;
  std::string finding;
  std::optional<int> value{};
  std::vector<Witness> witnesses{};  // None if the formats cannot show the property.
};

struct TensorFacts {
  std::string instruction;
  std::string accumulator;
  std::optional<std::string> model{};  // The one that ran, or that a GPU was held against.
  std::optional<std::string> evidence{};
  std::optional<std::uint64_t> model_mismatches{};
  std::vector<Probe> probes{};
};

/// The errors are the largest over the elements, each relative to its sum of |a||b|.
struct ProductFacts {
  std::uint64_t size = 0;
  std::string operands;  // How they were seen to be narrowed.
  double operand_error = 0;
  double accumulation_error = 0;
  std::string accumulation;  // The way of adding that gives the most elements' bits.
  std::uint64_t replayed = 0;
};

struct ReductionFacts {
  std::string reproducibility;  // "reproducible", "fixed-launch" or "run-to-run".
  std::string method;
  std::uint64_t terms = 0;
  double condition = 0;
  std::vector<std::string> launches;
  std::uint64_t repeat = 0;
  std::uint64_t distinct_results = 0;
  double spread_ulps = 0;
  bool depends_on_order = false;
  bool flushes_subnormals = false;
  double seconds = 0;
  std::vector<std::string> same_bits_as;
};

struct Study {
  std::string variant;          // Tells apart the results of one target, operation and format.
  double max_scaled_error = 0;  // Relative to the sum of the terms' magnitudes.
  std::optional<TensorFacts> tensor{};
  std::optional<ProductFacts> product{};
  std::optional<ReductionFacts> reduction{};

  static constexpr std::array key_rules{flattened("tensor"), flattened("product"),
                                        flattened("reduction")};
};

}  // namespace ulpscope
