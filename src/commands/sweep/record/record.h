#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/commands/common/baseline.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/result.h"
#include "src/output/document.h"
#include "src/output/key_rules.h"

// Everything that a run of sweep reports. The members are named as their JSON keys, which
// docs/sweep.md describes.
namespace ulpscope::sweep {

/// A largest error, as MPFR measures it at `witness`.
struct Maximum {
  double value = 0;
  std::optional<Witness> witness{};
  /// Present if too many inputs come too close to try them all. None exceeds this.
  std::optional<double> at_most{};
};

struct ResultClass {
  std::uint64_t cases = 0;
  std::uint64_t misrounded = 0;
  Maximum max_ulp_error;
};

struct HistogramBin {
  std::string ulp_distance;
  std::uint64_t count = 0;
};

struct Binade {
  std::string first;  // Its first input.
  std::string input;
  double max_ulp_error = 0;
};

/// The largest error in each run of `bin_size` inputs that has one, as parallel lists.
struct Profile {
  std::uint64_t bin_size = 0;
  std::vector<std::string> inputs{};
  std::vector<double> errors{};
  std::vector<double>
      allowed{};  // By the documented bound at that input; infinite if none applies.
};

struct Monotonicity {
  std::uint64_t faults = 0;
  std::vector<std::string> inputs;  // Two neighbours, and their results.
  std::vector<std::string> results;
};

/// Where the judged inputs lie, for a bound that is stated by ranges of input.
struct BoundReach {
  bool some_covered = false;
  bool some_uncovered = false;
  bool worst_covered = false;
};

struct BoundVerdict {
  std::string bound;
  std::string source;
  std::string verdict;  // "holds", "exceeded", "not exceeded" (by a search) or "undecided".
  std::optional<Witness> witness;
  std::optional<BoundReach> reach{};

  static constexpr std::array key_rules{
      stored_as("source", "bound_source"), stored_as("verdict", "bound_verdict"),
      stored_as("witness", "bound_witness"), stored_as("reach", "bound_reach")};
};

struct ToleranceVerdict {
  double max_ulp = 0;
  bool holds = false;
  // The longest run of inputs over which it holds, if there is one.
  std::optional<std::string> low;
  std::optional<std::string> high;
};

/// What only a sweep of every input can know.
struct Census {
  std::uint64_t misrounded = 0;
  std::string bit_sum;
  ResultClass normal;
  ResultClass subnormal;
  std::uint64_t flushed = 0;
  std::uint64_t special_value_faults = 0;
  Maximum max_absolute_error;
  Maximum max_relative_error;
  std::optional<Monotonicity> monotonicity;
  std::vector<HistogramBin> histogram;
  std::vector<Binade> binades;
  std::optional<Profile> profile;
  std::uint64_t audited = 0;
  std::optional<std::uint64_t> not_judged{};  // Present if there are any.
};

struct SweepResult {
  std::string target;
  std::string origin;
  std::string op;
  std::string format;
  std::string result_format;
  std::string rounding;
  std::optional<std::string> function;  // The user's, where one was tested against `op`.
  std::uint64_t cases = 0;
  bool exhaustive = false;
  std::optional<bool> may_be_uncertain{};
  bool lower_bound = false;
  double max_ulp_error = 0;
  double max_ulp_distance = 0;
  std::optional<Witness> worst;
  std::vector<Deviation> deviations;
  std::optional<BoundVerdict> bound;
  std::optional<ToleranceVerdict> tolerance;
  std::optional<Census> census;
  std::optional<std::string> failure;
  std::optional<std::vector<std::string>> differs_from_twins{};

  static constexpr std::array key_rules{whole_number("max_ulp_distance"), flattened("bound"),
                                        flattened("census")};
};

struct Disagreement {
  std::string first;
  std::string second;
  std::string op;
  std::string format;
  std::uint64_t cases = 0;
  std::uint64_t differing = 0;
  std::optional<Witness> witness;  // `got` is the first target's, `expected` the second's.
};

/// All that is known of one function. A stored shard has a checksum of its JSON, so here and in all
/// that it holds, the members must keep their order.
struct FunctionOutcome {
  std::vector<SweepResult> results;
  std::vector<Disagreement> agreement;
  double gpu_seconds = 0;

  static constexpr std::array key_rules{not_stored("gpu_seconds")};
};

struct Request {
  std::vector<std::string> ops;
  std::vector<std::string> targets;
  std::string format = "f32";
  std::string rounding = "nearest";
  std::optional<std::string> range;
  std::optional<std::string> source;
  std::optional<std::string> function;
  std::optional<double> max_ulp;
  std::optional<double> seconds;
  std::optional<std::uint64_t> cases;
  std::optional<std::string> config{};
  std::optional<std::string> second_range{};
  std::optional<bool> exhaustive{};  // Present if true.
};

/// What one device did, where the work was divided.
struct WorkShare {
  std::string target;
  std::string platform;
  std::string device;
  std::uint64_t inputs = 0;
  std::vector<std::string> left_out{};
  std::optional<std::string> part{};
};

/// Something that a sweep's results depend on.
struct RunCondition {
  std::string name;
  std::string value;

  friend bool operator==(const RunCondition&, const RunCondition&) = default;
};

/// A function that is enumerated, a part's stripes of one, or a lane of a search.
struct TaskOutcome {
  std::uint64_t place = 0;
  FunctionOutcome outcome;
  std::vector<std::vector<std::uint64_t>> blocks;  // Of stripes: each target's summaries, as words.
};

struct Shard {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
  // The options that the request leaves out.
  bool all = false;
  std::string against;
  bool filter = true;
  std::vector<RunCondition> conditions;
  std::uint64_t tasks = 0;  // Of all the shards.
  std::vector<TaskOutcome> outcomes;
  std::string checksum;
};

struct Record {
  static constexpr std::string_view command = "sweep";
  Environment environment;
  Request request;
  bool interrupted = false;
  std::vector<SweepResult> results{};
  std::vector<Disagreement> agreement{};
  std::vector<Skipped> skipped{};
  std::optional<std::vector<WorkShare>> shares{};
  std::optional<Shard> shard{};  // Then there are no results until the shards are merged.
  std::optional<BaselineComparison> baseline{};
  std::vector<std::string> not_done{};  // What was asked for and not done.
  double gpu_seconds = 0;               // In the sweep kernels.
  bool is_for_another_rank = false;     // Under MPI, the first rank alone reports.

  static constexpr std::array key_rules{may_be_missing("not_done"), not_stored("gpu_seconds"),
                                        not_stored("is_for_another_rank")};
};

/// Of the shard's number and outcomes.
std::string checksum_of(const Shard& shard);

/// What in `result` goes beyond what its target documents or the user tolerates, a sentence each.
std::vector<std::string> findings_in(const SweepResult& result);

bool has_finding(const Record& record);

std::string record_as_csv(const Record& record);
std::string record_as_junit(const Record& record);

Document document_of(const Record& record);
Document document_of(const std::vector<Run<Record>>& runs);

}  // namespace ulpscope::sweep
