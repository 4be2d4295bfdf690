#pragma once

#include "src/commands/diff/diff.h"
#include "src/commands/diff/left_out.h"

namespace ulpscope::diff {

struct Inputs {
  ArrayFile a;
  ArrayFile b;
  std::optional<ArrayFile> ref;
  std::optional<ArrayFile> noise;
  std::vector<NamedLog> whole_logs;  // From A on, if --only chooses among their numbers.
};

/// Whether a text that was read as binary64 has numbers with more digits than that holds.
bool exceeds_binary64(const ArrayFile& file);

/// How a file is read depends on the others: text and untyped bytes take the type of a typed file,
/// and a table is read as a log if the other file is one.
Inputs read_inputs(const DiffFiles& files, const Options& options, Progress& progress);

}  // namespace ulpscope::diff
