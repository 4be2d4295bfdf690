#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/commands/check/built_targets.h"
#include "src/judge/agreement.h"
#include "src/judge/file_comparison.h"
#include "src/judge/tally.h"

namespace ulpscope::check {

/// What one target did on one job.
struct Outcome {
  Tally tally;
  FileTally against_file;
  AgreementTally against_partner;
  ModelTally against_model;
  // Sums over batches of a hash seeded with the batch's place, so the order of batches is
  // immaterial.
  std::uint64_t inputs_digest = 0;
  std::uint64_t results_digest = 0;
  std::string failure;

  void merge(const Outcome& other);
};

struct JobOutcome {
  bool exhaustive = false;
  std::uint64_t planned_cases = 0;
  std::vector<std::unique_ptr<Outcome>> by_target;  // Null where nothing ran.
};

struct Trial {
  std::vector<JobOutcome> jobs;
  bool interrupted = false;
};

/// Takes every job's cases through the reference once, and through each target that takes it.
Trial run_trial(const std::vector<Job>& jobs, const std::vector<BuiltTarget>& targets, int level,
                std::uint64_t seed, unsigned threads, Progress& progress);

}  // namespace ulpscope::check
