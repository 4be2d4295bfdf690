#pragma once

#include "src/commands/audit/record/request.h"
#include "src/commands/common/result.h"
#include "src/output/document.h"
#include "src/output/key_rules.h"

// Everything that a run of audit reports. The members are named as their JSON keys, which
// docs/audit-record.md describes. Values under test are hex strings.
namespace ulpscope::audit {

/// One value, or an array's. In JSON they are the members of one object.
struct NamedBits {
  std::string name;
  std::vector<std::string> bits;
  bool is_array = false;
};

/// In JSON, an object whose keys are the names.
struct BitsByName {
  static constexpr bool has_own_json = true;

  std::vector<NamedBits> all;
};

struct SourcePlace {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;  // 0: the line as a whole.
  std::string text;
};

struct AuditNote {
  std::string kind;
  std::string text;
  std::optional<SourcePlace> place;
};

struct TargetResult {
  std::string target;
  std::string origin;
  std::optional<std::string> got;
  std::optional<BitsByName> outputs;  // Where there is more than one.
  std::optional<std::string> failure;
  std::optional<double> ulp_error;
  std::optional<bool> nearest;
  std::optional<bool> uncertain;
  std::optional<bool> beyond_spec{};
  std::optional<std::string> function{};  // With --against.
  std::optional<std::string> exact{};     // Its own, where the two formulas differ.
};

struct CauseExplanation {
  std::string kind;
  std::string variant;
  std::string description;
  std::string standard;
  std::string clause;
  std::vector<std::string> targets;
  std::vector<std::string> shown_by;
  std::optional<std::string> flag;
  std::optional<std::string> given_flag;
  std::optional<std::string> switched_off_by;
  std::optional<std::string> call;
  std::optional<std::vector<std::string>> routines;
  std::optional<std::vector<std::string>> macros;
  std::optional<SourcePlace> place;
  std::optional<double> ordinary_share;
  std::optional<std::string> integer{};  // What a conversion is to, such as "u16".
};

struct AuditWitness {
  std::string function;
  BitsByName inputs;
  std::string output;  // The one that `exact`, `as_written` and each `got` are of.
  std::string format;
  std::optional<std::string> exact;
  std::optional<std::string> as_written;
  std::vector<TargetResult> results;
  bool differs = false;
  bool is_finding = false;
  std::vector<std::string> causes;
  std::vector<CauseExplanation> explanations;
  std::vector<AuditNote> notes;
  std::string replay;
};

/// How good and how quick one build is.
struct Quality {
  std::optional<std::uint64_t> judged;
  std::optional<double> mean_ulp_error;
  std::optional<double> max_ulp_error;
  std::optional<double> nanoseconds;
};

struct FixedTarget {
  std::string target;
  std::vector<std::string> add;
  std::vector<std::string> remove;
  std::string advice;
  Quality before;
  Quality after;
};

struct AuditFix {
  std::string function;
  std::string first;
  std::string second;
  std::vector<FixedTarget> changes;
  std::uint64_t cases = 0;  // Fresh ones.
  std::uint64_t identical_before = 0;
  std::uint64_t identical_after = 0;
  bool complete = false;
  std::vector<CauseExplanation> remaining;
};

/// A change to the source, with the result of auditing a copy that has it.
struct AuditPatch {
  std::string function;
  std::vector<std::string> advice{};
  std::string diff{};
  std::uint64_t cases = 0;  // These two are of the target that then differs most.
  std::uint64_t differing = 0;
  std::vector<std::string> remaining{};  // Kinds of causes.
};

struct AuditedParameter {
  std::string name;
  std::string format;
  std::string direction;
  std::optional<std::string> length;
  std::optional<std::string> range;
};

/// A target's results against --spec, which --max-ulp limits too.
struct SpecErrors {
  std::uint64_t cases = 0;
  std::uint64_t beyond_tolerance = 0;
  double max_ulp_error = 0;
};

struct AuditedTarget {
  std::string target;
  std::string origin;
  std::uint64_t cases = 0;
  std::uint64_t differing = 0;
  std::uint64_t beyond_tolerance = 0;
  std::uint64_t class_changes = 0;
  double max_ulp_distance = 0;
  std::uint64_t ordinary_cases = 0;
  std::uint64_t ordinary_beyond_tolerance = 0;
  std::uint64_t crashes = 0;
  std::uint64_t timeouts = 0;
  std::optional<std::uint64_t> uncertain;
  std::optional<std::string> failure;
  std::optional<std::uint64_t> integer_changes{};
  std::optional<SpecErrors> spec{};
  std::optional<std::string> function{};  // With --against.

  static constexpr std::array key_rules{whole_number("max_ulp_distance")};

  bool is_beyond_spec() const { return spec && spec->beyond_tolerance != 0; }
};

struct StudiedBuild {
  AuditedTarget comparison;
  std::optional<std::uint64_t> group;  // Builds of one group gave the same bits throughout.
  bool within_tolerance = false;
  Quality quality;
  std::optional<bool> fastest_of_group{};

  static constexpr std::array key_rules{flattened("comparison"), flattened("quality")};
};

struct FlagStudy {
  std::vector<StudiedBuild> builds;
  std::uint64_t groups = 0;
  std::optional<std::string> fastest_with_same_bits;
  std::optional<std::string> fastest_within_tolerance;
};

/// Something wrong with a routine itself, whatever its targets do.
struct RoutineFinding {
  std::string kind;
  std::string text;
  std::vector<SourcePlace> places{};
  std::vector<std::string> threads{};
  std::vector<std::string> elements{};  // The first of those that it is about.
  std::optional<std::string> pattern{};
};

/// Results pass if they are at most atol + rtol * |the first target's| from that.
struct OutputTolerance {
  std::string output;
  double rtol = 0;
  double atol = 0;
  std::uint64_t fresh_cases = 0;  // The launches on which it was tested.
};

/// One target's outputs against the first's, value by value.
struct OutputComparison {
  std::string label;
  std::uint64_t values = 0;
  std::uint64_t differing = 0;
  // Of the differing values that were judged, those that are nearer the exact value here or there.
  std::uint64_t nearer = 0;
  std::uint64_t first_nearer = 0;
  std::vector<OutputTolerance> tolerances{};
};

/// The audit of a kernel, of a function that takes structures, or with --against.
struct RoutineReport {
  std::string summary;  // The verdict's reason.
  std::string covered;
  std::string compiler;
  std::optional<std::string> grid{};  // These three are of the first launch.
  std::optional<std::string> block{};
  std::optional<std::uint64_t> shared_bytes{};
  std::uint64_t judged_cases = 0;
  std::uint64_t judged_values = 0;
  bool sampled = false;  // Of some launch, not every output was judged.
  std::vector<RoutineFinding> findings{};
  std::vector<OutputComparison> comparisons{};  // One for each target.
  std::optional<std::string> more_accurate{};
};

struct FunctionReport {
  std::string name;
  std::string file;
  std::optional<std::string> refused;
  std::optional<double> max_ulp;
  bool searched = false;
  std::vector<AuditedParameter> parameters;
  std::vector<SourcePlace> source;
  std::vector<AuditedTarget> targets;  // Each against the first.
  std::vector<AuditNote> notes;
  std::optional<FlagStudy> study;
  std::optional<std::vector<AuditNote>> left_out;  // What the comparison does not cover.
  std::optional<std::string> verdict{};            // These two come together.
  std::optional<RoutineReport> routine{};
};

struct Record {
  static constexpr std::string_view command = "audit";
  Environment environment;
  Request request;
  bool interrupted = false;
  std::vector<FunctionReport> functions;
  std::vector<AuditWitness> witnesses;
  std::vector<AuditFix> fixes;
  std::vector<Skipped> skipped;
  std::vector<AuditPatch> patches{};
  std::vector<std::string> not_done{};  // What was asked for and not done.
  std::string reproducer{};             // Of the first function that differs, if one was asked for.

  static constexpr std::array key_rules{may_be_missing("patches"), may_be_missing("not_done"),
                                        not_stored("reproducer")};
};

bool has_finding(const Record& record);

/// The sentences about what was left out that keep a function without findings from passing.
std::vector<std::string> reasons_against_a_pass(const FunctionReport& function);

std::string record_as_junit(const Record& record);
std::string record_as_csv(const Record& record);

/// One line for each finding about the function; in a study, differences are not findings.
std::vector<std::string> findings_in(const Record& record, const FunctionReport& function);

Document document_of(const Record& record);

}  // namespace ulpscope::audit
