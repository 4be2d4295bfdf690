#pragma once

#include "src/commands/audit/function_audit.h"
#include "src/commands/audit/record/words.h"
#include "src/commands/audit/routine/routine_build.h"

namespace ulpscope::audit {

/// CUDA's compiler does not accept the routine, or it has types or instructions that cannot be run.
class UnreadRoutine : public Error {
 public:
  using Error::Error;
};

/// One routine on one target.
struct Side {
  std::size_t version;
  std::unique_ptr<RoutineBuild> build;
  std::optional<std::string> function{};  // With --against.

  std::string label() const { return label_of(function, build->name()); }
};

/// What a routine's audit compares. Each side is held against the first.
struct Sides {
  /// Reads and builds them, and adds each target to the record's environment or to its skipped
  /// targets. Throws `Error` unless at least two work.
  Sides(const FunctionJob& job, Record& record, Progress& progress);

  const routine::Reading& reading_of(const Side& side) const { return *versions[side.version]; }

  FunctionText text;  // Of the file that the request names.
  bool has_rival;     // The first version is that of --against.
  /// The sources that the sides compile. That of the first side comes first, and the last is of the
  /// routine that the request names.
  std::vector<std::shared_ptr<const routine::Reading>> versions;
  std::vector<std::vector<std::string>> macros;  // That each version has of its target.
  std::vector<Side> all;
};

}  // namespace ulpscope::audit
