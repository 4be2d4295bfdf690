#pragma once

#include "src/commands/check/record/record.h"
#include "src/commands/common/findings.h"
#include "src/commands/common/result_words.h"

namespace ulpscope::check {

/// What in `result` goes beyond what its target documents or the user tolerates.
std::vector<Finding> witnessed_findings(const Result& result, const Request& request);

/// The same, a sentence each.
std::vector<std::string> findings_in(const Result& result, const Request& request);

/// Such as "differs from a.txt in 2 results (2 of them wrong in the file)". Empty for a match.
std::string describe_mismatch(const FileMatch& match);

struct SharedFinding {
  std::vector<std::string> targets;
  const Result* first;
  Finding finding;
};

/// A finding that several targets share, as a library's fault is, stands once.
std::vector<SharedFinding> grouped_findings(const Record& record);

/// As `describe_subject` words the result that changed.
}  // namespace ulpscope::check
