#pragma once

#include "src/commands/diff/record/diff_record.h"

namespace ulpscope::diff {

/// Runs of digits count as numbers, so that step_9 comes before step_10.
bool comes_before(std::string_view a, std::string_view b);

/// Whether any of the globs matches; `name` itself counts as its own glob.
bool matches_any(const std::vector<std::string>& globs, const std::string& name);

/// Whether a glob matches a file's path within its folder, or the last part of that.
bool is_chosen_by(const std::string& glob, const std::string& path);

/// The files in and below a folder, by their paths within it, in natural order. A hidden one counts
/// only if a glob has a dot where its path has.
std::vector<std::string> files_below(const std::string& folder,
                                     const std::vector<std::string>& globs);

/// Either may be empty, where a file has no partner.
struct FilePair {
  std::string a;
  std::string b;
};

/// By name, or else by the name without its extension, in natural order.
std::vector<FilePair> pair_files(const std::vector<std::string>& a,
                                 const std::vector<std::string>& b);

/// Fills in all but the `files`.
void trace_growth(FolderSummary& summary, const std::vector<DiffProblem>& problems);

}  // namespace ulpscope::diff
