#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/commands/common/result.h"
#include "src/output/document.h"

// What --baseline finds, in check, sweep and atlas.
namespace ulpscope {

struct Change {
  std::string target;
  std::string op;
  std::string format;
  std::string rounding;
  std::vector<std::string> differences;
  std::optional<std::string> variant{};
};

struct BaselineComparison {
  std::string file;
  std::uint64_t compared = 0;
  std::uint64_t not_in_baseline = 0;
  std::vector<std::string> environment_changes;
  std::vector<Change> changes;
};

std::string subject_of(const Change& change);

/// Of two results on the same cases, such as "misrounded 0 -> 12". Empty if their bits are the
/// same.
std::vector<std::string> differences(const Result& before, const Result& now);

/// The same for what ran them, apart from the flags.
std::vector<std::string> device_changes(const Compiler& before, const Compiler& now);

struct ResultsOfRun {
  const Environment& environment;
  std::span<const Result> results;
};

/// What differs between two runs in the subjects of `asked`. Targets pair by name, and the rest, if
/// there are as many on each side, in order: that is how a change of flags is compared. Throws if
/// the runs share no result, or if they had different cases, for which `options` are to blame.
BaselineComparison compare_with_baseline(const ResultsOfRun& before, const std::string& file,
                                         const ResultsOfRun& now, std::span<const Result> asked,
                                         std::string_view options);

/// Says which results changed, and what else is different since then.
std::vector<Statement> changes_since(const BaselineComparison& baseline, bool is_complete);

/// Against a baseline, findings that were already there do not decide the status. `changes` counts
/// the statements at the start of the verdict that are about the baseline.
void leave_only_changes_in_terminal(Document& document, std::size_t changes);

/// Takes the change of that target and subject out of `changes`, and returns its differences.
std::vector<std::string> take_change(std::vector<Change>& changes, const std::string& target,
                                     const std::string& subject);

}  // namespace ulpscope
