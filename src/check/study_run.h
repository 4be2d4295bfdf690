#pragma once

#include <string>
#include <vector>

#include "device/target.h"
#include "reference/real.h"
#include "src/differ/tally.h"
#include "src/record/record.h"
#include "support/progress.h"

namespace ulpscope {

/// As `parse_target`, but also with cuBLAS's word "pedantic" for the strict mode.
TargetSpec parse_study_target(const std::string& text);

/// What the studies of one run share. Each adds its results to `record`.
class StudyRun {
 public:
  StudyRun(Record& into, unsigned thread_count, Progress& shown)
      : record(into), threads(thread_count), progress(shown) {}

  Record& record;
  unsigned threads;
  Progress& progress;

  const Request& request() const { return record.request; }
  StudyRequest options() const { return record.request.study.value_or(StudyRequest{}); }
  std::uint64_t seed() const { return record.environment.seed; }

  /// The targets that the user named, without repeats, or else `by_default`.
  std::vector<TargetSpec> targets(const std::vector<std::string>& by_default) const;

  /// Notes in the environment what ran for a target.
  void describe(const std::string& target, const TargetDescription& description);

  /// The target could not do what was asked of it.
  void skip(const std::string& target, const std::string& reason);

  /// The study is not for this target, which counts as a skip unless it ran something else.
  void pass_over(const std::string& target, const std::string& reason);
  void skip_idle_targets();

 private:
  std::vector<Skipped> passed_over_;
};

/// The errors of some results against their exact values. Tallies merge in any order.
struct ErrorTally {
  std::uint64_t cases = 0;
  std::uint64_t misrounded = 0;
  double max_ulp_error = 0;
  Bits max_ulp_distance = 0;
  double max_scaled_error = 0;

  /// `magnitude` is the sum of the terms' magnitudes. Returns the ULP error, or 0 unless both
  /// values are finite.
  double add(const Format& format, Bits got, const Real& exact, Bits rounded, double magnitude);
  void merge(const ErrorTally& other);

  /// Sets the measures of `result`, which has a study.
  void fill(Result& result) const;
};

/// A deviation with one variant. An empty `source` means that nothing documents it.
Deviation deviation_of(Cause cause, std::uint64_t count, const std::string& source,
                       const Witness& witness);

std::string digest_text(std::uint64_t digest);

}  // namespace ulpscope
