#pragma once

#include "src/commands/audit/record/record.h"

// Changes to the text of one statement. They are only proposals, until a build has tested them.
namespace ulpscope::audit {

struct Proposal {
  std::string source;  // The whole file.
  std::string advice;  // What the change does, in words that follow "It".
  bool may_change_formula = false;
};

/// For a cause that has a place in `source`, the likeliest first. `format` is that of the result.
std::vector<Proposal> proposals_for(const CauseExplanation& cause, const std::string& file,
                                    const std::string& source, const std::string& format);

bool is_of_openmp(const CauseExplanation& cause);

}  // namespace ulpscope::audit
