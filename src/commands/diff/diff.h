#pragma once

#include "src/arrays/array_file.h"
#include "src/commands/diff/record/record.h"
#include "support/context.h"

namespace ulpscope::diff {

/// A limit for the variables that a glob matches; for all if it is empty.
struct ToleranceRule {
  std::optional<double> Tolerance::* limit;
  std::string pattern;
  double value;
};

/// Arrays that the caller has in memory. Each takes the place of the file that would be read, whose
/// path is then only a name for the report.
struct HeldArrays {
  std::optional<ArrayFile> a{};
  std::optional<ArrayFile> b{};
  std::optional<ArrayFile> ref{};
  std::optional<ArrayFile> noise{};

  bool any() const { return a || b || ref || noise; }
};

struct Options {
  DiffFiles files;
  std::array<ReadOptions, 2> reading;  // Of A and B. The reference and the rerun are read as A is.
  std::vector<ToleranceRule> tolerances;
  std::vector<std::string> only;  // Globs of variables.
  std::vector<std::string> skip;
  std::vector<std::string> file_patterns;
  std::size_t worst = 5;
  unsigned threads = 0;
  HeldArrays held{};
};

/// Every file that a run would read.
std::vector<std::string> inputs_of(const Options& options);

/// What cannot be read is a problem in the record; only a request that makes no sense throws.
Record run(const Options& options, Context& context);

}  // namespace ulpscope::diff
