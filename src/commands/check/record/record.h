#pragma once

#include "src/commands/common/baseline.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/result.h"
#include "src/output/key_rules.h"

// Everything that a run of check reports. Each printer reads this and nothing else, and the members
// are named as their JSON keys, which docs/record.md describes.
namespace ulpscope::check {

/// An empty list means the default.
struct StudyRequest {
  std::vector<std::string> accumulators;
  std::vector<std::string> instructions;
  std::optional<std::uint64_t> cases;
  std::optional<std::uint64_t> size;
  std::vector<std::string> methods;
  std::vector<double> conditions;
  std::optional<std::uint64_t> terms;
  std::optional<std::uint64_t> repeat;
  std::optional<std::vector<std::string>> matrices{};

  friend bool operator==(const StudyRequest&, const StudyRequest&) = default;
};

struct Agreement {
  std::string first;
  std::string second;
  std::string op;
  std::string family;
  std::string format;
  std::string rounding;
  std::uint64_t cases = 0;
  std::uint64_t identical = 0;
  std::uint64_t equal_in_value = 0;
  std::uint64_t first_nearer = 0;
  std::uint64_t second_nearer = 0;
  std::uint64_t neither_nearer = 0;
  std::optional<Witness> witness;  // `got` is the first target's, `expected` the second's.
};

/// What was asked for. An empty list means the default.
struct Request {
  std::vector<std::string> targets;
  std::vector<std::string> ops;
  std::vector<std::string> formats;
  std::vector<std::string> roundings;
  std::vector<std::string> vectors;
  int level = 1;
  std::optional<double> max_ulp;
  std::optional<StudyRequest> study{};
  std::optional<std::string> config{};  // The file that defines some of the targets.

  static constexpr std::array key_rules{flattened("study")};
};

struct Record {
  static constexpr std::string_view command = "check";
  Environment environment;
  Request request;
  bool interrupted = false;
  std::vector<Result> results;
  std::vector<Agreement> agreement;
  std::vector<Skipped> skipped;
  std::optional<BaselineComparison> baseline;
  std::vector<std::string> not_done{};  // What was asked for and not done.

  static constexpr std::array key_rules{may_be_missing("not_done")};
};

/// Whether the run exits with 1: against a baseline for a change, and otherwise for a finding.
bool has_finding(const Record& record);

/// One row a result (RFC 4180), with a column of counts for each kind of deviation.
std::string record_as_csv(const Record& record);

/// One test case a result. It fails for a finding or, against a baseline, for a change.
std::string record_as_junit(const Record& record);

using CheckRuns = std::vector<Run<Record>>;

/// Several runs are set side by side, and compared with each other.
Document document_of(const CheckRuns& runs);
Document document_of(const Record& record);

}  // namespace ulpscope::check
