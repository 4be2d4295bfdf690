#pragma once

#include "src/arrays/array.h"
#include "src/commands/common/result.h"
#include "src/output/document.h"
#include "src/output/key_rules.h"

// Everything that a run of diff reports. The members are named as their JSON keys, which
// docs/diff.md describes. A is the first file and B the second.
namespace ulpscope::diff {

/// A value passes if it is within any one of these.
struct Tolerance {
  std::optional<double> max_ulp{};
  std::optional<double> abs{};
  std::optional<double> rel{};
  /// These two make one limit, numpy's |a - b| <= atol + rtol |b|. One that is absent counts as 0.
  std::optional<double> rtol{};
  std::optional<double> atol{};
  /// b may be this many times as far from the reference as the furthest value of A is. At least 1.
  std::optional<double> ref_factor{};

  bool is_given() const { return max_ulp || abs || rel || rtol || atol || ref_factor; }
};

struct DiffElement {
  Shape index;
  std::optional<std::string> part;  // "real" or "imag".
  std::string a;
  std::string b;
  std::optional<double> ulp_distance;  // These two are absent unless both values are finite.
  std::optional<double> absolute_error;
  std::optional<Place> a_place;
  std::optional<Place> b_place;
};

struct DiffDeviation {
  std::string kind;
  std::uint64_t count = 0;
  DiffElement witness;
};

struct DiffHint {
  std::string kind;
  std::string text;
};

/// Values that are from 2^(ulp_bits-1) to 2^ulp_bits - 1 ULPs apart.
struct UlpBin {
  int ulp_bits = 0;
  std::uint64_t count = 0;
};

/// The array folded into a matrix and cut into cells, which are listed row by row.
struct DiffMap {
  static constexpr int class_change = 255;

  std::vector<int> row_axes;  // The slowest first.
  std::vector<int> column_axes;
  std::vector<std::uint64_t> row_edges;
  std::vector<std::uint64_t> column_edges;
  std::vector<std::uint64_t> differing;
  std::vector<int> ulp_bits;  // Of the cell's largest distance, as in `UlpBin`, or `class_change`.
};

struct ErrorAgainstReference {
  std::uint64_t nearer = 0;  // Values where the other side is further away.
  double max_ulp_error = 0;
  double mean_ulp_error = 0;
  double max_absolute_error = 0;
  std::uint64_t class_changes = 0;
};

struct ReferenceComparison {
  std::string nearer;  // "a", "b" or "neither".
  ErrorAgainstReference a;
  ErrorAgainstReference b;
};

/// How a rerun of A differs from A.
struct NoiseComparison {
  std::uint64_t differing = 0;
  double max_ulp_distance = 0;
  double max_absolute_error = 0;
  bool within = false;

  static constexpr std::array key_rules{whole_number("max_ulp_distance")};
};

// The values of `DiffResult::assessment`.
inline constexpr std::string_view no_difference = "identical";
inline constexpr std::string_view rounding_sized = "rounding-sized";
inline constexpr std::string_view beyond_rounding = "beyond-rounding";
inline constexpr std::string_view unclear = "unclear";

/// What an assessment rests on.
struct Evidence {
  std::string kind;
  std::string text;
  std::optional<std::string> format{};      // The precision that the values show.
  std::optional<double> typical_steps{};    // Of that format, at the size of the data.
  std::optional<std::uint64_t> outliers{};  // Absent if the differences are large throughout.
  std::optional<std::string> where{};       // A shape that holds them all.
};

struct DiffResult {
  std::optional<std::string> file;  // Within the folders.
  std::string name;
  std::string format;  // The one that is compared in, or "string".
  Shape shape;
  std::uint64_t elements = 0;
  std::uint64_t identical = 0;
  std::uint64_t differing = 0;  // All the others but NaN against NaN.
  std::uint64_t failing = 0;
  bool passed = false;
  Tolerance tolerance;
  double max_ulp_distance = 0;
  double max_absolute_error = 0;
  double max_relative_error = 0;
  double scale = 0;
  double max_scaled_error = 0;
  std::optional<DiffElement> worst;
  std::vector<DiffElement> worst_elements;
  std::optional<DiffElement> worst_absolute;
  std::optional<DiffElement> first_failure;
  std::vector<DiffDeviation> deviations;
  std::vector<UlpBin> histogram;
  std::optional<DiffMap> map;
  std::optional<ReferenceComparison> ref;
  std::optional<NoiseComparison> noise;
  std::vector<DiffHint> hints;
  std::vector<std::string> notes;
  std::optional<bool> packed{};  // True where a scale or an offset changes what a tolerance means.
  std::optional<std::string> assessment{};  // Absent only from the records of an earlier release.
  std::optional<Evidence> evidence{};
  std::optional<Tolerance> suggested_tolerance{};  // Passes every value but the outliers.

  static constexpr std::array key_rules{whole_number("max_ulp_distance")};
};

/// What fails whatever the tolerance.
struct DiffProblem {
  /// The files differ: "missing", "shape", "type", "words". Or the job was not done: "unreadable",
  /// "nothing-compared".
  std::string kind;
  std::string name;
  std::string message;
  std::vector<DiffHint> hints{};
  std::optional<std::string> file{};

  bool is_shortfall() const { return kind == "unreadable" || kind == "nothing-compared"; }
};

/// One pair of files in two folders.
struct FileSummary {
  std::string file;
  std::uint64_t elements = 0;
  std::uint64_t differing = 0;
  double max_ulp_distance = 0;
  double max_scaled_error = 0;
  bool passed = true;

  static constexpr std::array key_rules{whole_number("max_ulp_distance")};
};

struct FolderSummary {
  std::vector<FileSummary> files;
  std::optional<std::string> first_difference;
  std::optional<std::string> first_failure;
  std::optional<double> growth_per_file;  // Of `max_scaled_error`, fitted.
};

/// `result` is an index into the record's results, and the others are `max_scaled_error`s.
struct Jump {
  std::uint64_t result = 0;
  double before = 0;  // The largest among the earlier members.
  double after = 0;
};

/// Results whose names differ only in numbers, such as layers or time steps.
struct Series {
  std::vector<std::uint64_t> results;  // Their indices, in natural order of the names.
  std::optional<Jump> jump;
};

struct DiffFiles {
  std::string a;
  std::string b;
  std::optional<std::string> ref;
  std::optional<std::string> noise;
};

struct Record {
  static constexpr std::string_view command = "diff";
  Environment environment;
  DiffFiles request;
  bool interrupted = false;
  bool passed = false;
  std::vector<DiffResult> results;
  std::vector<DiffProblem> problems;
  std::optional<FolderSummary> folders;
  std::vector<std::string> notes;
  std::vector<std::string> not_done{};  // What was asked for and not done.
  /// The tolerances and the options that chose and read the values, each as "--name=value".
  std::optional<std::vector<std::string>> options{};
  std::optional<Series> series{};

  static constexpr std::array key_rules{may_be_missing("not_done")};
};

inline bool has_finding(const Record& record) { return !record.passed; }

std::string record_as_junit(const Record& record);
std::string record_as_csv(const Record& record);

Document document_of(const Record& record);

}  // namespace ulpscope::diff
