#pragma once

#include <algorithm>

#include "src/commands/common/result.h"
#include "src/output/document.h"
#include "src/output/key_rules.h"

// Everything that explain reports. The members are named as their JSON keys, which docs/explain.md
// describes.
namespace ulpscope::explain {

struct Digits {
  std::string decimal;
  bool complete = true;  // False if it was rounded to the digits shown.
};

/// A finite value that is not zero, cut where the format's last place ends.
struct Cut {
  std::string kept;  // In binary, such as "1.011", to be scaled by 2^exponent.
  int exponent = 0;
  int guard = 0;
  int round = 0;
  int sticky = 0;
};

/// One rounding of an exact value into a format.
struct Delivery {
  std::string format;
  std::string bits;
  Digits unrounded;
  std::optional<Cut> cut{};
  /// "exact", "truncate", "increment", "overflow", "invalid" or "no-place".
  std::string decision{};
  std::string flags{};
  std::optional<double> ulp_error{};  // Signed: positive if the result is above the exact value.
};

struct StoredValue {
  std::string name;  // A variable's; otherwise the value as it was typed.
  Delivery delivery;
  std::string category{};
  std::string decimal{};  // Every digit.
  std::optional<std::string> error{};
  std::optional<double> relative_error{};
  std::optional<int> ulp_exponent{};
  std::optional<std::string> below{};
  std::optional<std::string> above{};

  static constexpr std::array key_rules{flattened("delivery"), stored_as("category", "class")};
};

/// The conversion of one binary64 value to an integer format.
struct Edge {
  std::string input;
  std::optional<std::string> truncated;  // Absent where C leaves the result undefined.
  std::string saturated;
  std::optional<std::string> wrapped;
  std::string flags;
  std::vector<std::string>
      results{};  // One for each of the record's compilers; empty if it has none.
};

struct FormatFacts {
  std::string format;
  std::string lowest;
  std::string largest;
  std::optional<std::string> least_normal{};
  std::optional<std::string> least_subnormal{};
  std::vector<Edge> edges{};
};

struct Step {
  std::string op;
  std::string text;  // With earlier steps by their numbers: "#1 + c".
  Delivery delivery;
  std::optional<int> cancelled_bits{};
  std::optional<std::string> absorbed{};  // The "first" or "second" term, if it changes nothing.

  static constexpr std::array key_rules{flattened("delivery")};
};

/// What a target, or the reference with fused operations, makes of the expression.
struct Evaluation {
  std::string target;
  std::string origin;
  std::string got;
  std::optional<std::string> flags{};
  std::optional<double> ulp_error{};
  std::vector<std::string> steps{};         // Empty where the target cannot show one.
  std::optional<std::uint64_t> parts_at{};  // The first step, from 1, that is not as written.
  std::vector<std::string> causes{};        // Kinds, of that step.
  std::vector<std::string> notes{};
  bool documented = true;
  bool uncertain = false;
};

struct Request {
  std::string subject;
  std::vector<std::string> assignments{};
  std::vector<std::string> targets{};
  std::vector<std::string> formats{};
  std::string rounding = "nearest";
  std::optional<std::string> accumulator{};
  std::optional<std::string> instruction{};
  std::optional<std::string> source{};
  std::optional<std::string> function{};
  std::optional<std::string> config{};
};

/// The operands of a comparison.
struct Sides {
  std::string format;
  std::string left;
  std::string right;
};

/// All that the reference works out in one format. For a value alone, only `exact` and `values`.
struct Workings {
  std::string format;
  std::string result_format;
  std::optional<std::string> exact;
  std::optional<Digits> exact_value;
  std::optional<std::string> as_written;
  std::optional<double> as_written_ulp_error;
  std::optional<std::string> flags;
  std::optional<Sides> sides;  // If the whole expression is a comparison.
  std::vector<StoredValue> values;
  std::vector<Step> steps;
  std::vector<Evaluation> fused;
};

struct Record {
  static constexpr std::string_view command = "explain";
  Environment environment;
  Request request;
  std::optional<std::string> expression;
  Workings workings;
  /// The same expression in double precision, if nothing but the default chose f32.
  std::optional<Workings> binary64;
  std::vector<FormatFacts> formats;
  std::vector<Evaluation> results;
  std::vector<Skipped> skipped;
  std::vector<std::string> not_done{};  // What was asked for and not done.

  static constexpr std::array key_rules{flattened("workings"), may_be_missing("not_done")};
};

inline bool has_finding(const Record& record) {
  return !std::ranges::all_of(record.results, &Evaluation::documented);
}

Document document_of(const Record& record);

}  // namespace ulpscope::explain
