#pragma once

#include <functional>
#include <map>

#include "src/commands/common/circumstances.h"
#include "src/commands/common/result.h"

namespace ulpscope {

/// One target of a run, held against one of an earlier run that has the same mode and is likewise a
/// CPU or a GPU. Of several such, it is the one that shares the most results.
struct RunComparison {
  struct Difference {
    std::string subject;
    std::uint64_t first_misrounded;
    std::uint64_t second_misrounded;
    double first_max_ulp_error;
    double second_max_ulp_error;
  };

  std::string first_run;
  Compiler first;
  std::string second_run;
  Compiler second;
  std::uint64_t compared = 0;  // Results of the same subject on the same inputs.
  std::vector<Difference> differences{};
};

/// What can be compared of a result without its cases.
struct Digest {
  std::string inputs;
  std::string results;
  std::uint64_t misrounded;
  double max_ulp_error;
};

using Digests = std::map<std::string, Digest>;

struct RunDigests {
  std::string name;
  const Environment* environment;
  std::function<Digests(const std::string& target)> digests_of;
};

std::vector<RunComparison> compare_runs(const std::vector<RunDigests>& runs);

/// For the records of a command that has a `digests_of`.
template <class AnyRecord>
std::vector<RunComparison> compare_runs(const std::vector<Run<AnyRecord>>& runs) {
  std::vector<RunDigests> digests;
  for (const auto& run : runs) {
    digests.push_back({run.name, &run.record->environment,
                       [&run](const auto& target) { return digests_of(*run.record, target); }});
  }
  return compare_runs(digests);
}

/// Adds a finding and the tables. `evidence` says how bits are known to be the same.
void add_comparisons(Document& document, const std::vector<RunComparison>& comparisons,
                     const std::string& evidence);

}  // namespace ulpscope
