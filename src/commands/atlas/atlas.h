#pragma once

#include <functional>

#include "src/commands/atlas/atlas_record.h"
#include "support/progress.h"

namespace ulpscope::atlas {

struct AtlasOptions {
  AtlasRequest request;
  std::string baseline;  // A record's path.
  unsigned threads = 0;
  std::function<void(const std::string&)> announce;  // Told of each stage as it begins.
};

struct AtlasOutcome {
  AtlasRecord record;
  std::vector<std::string> shortfalls;  // What was asked for and not done.
};

/// What was asked for and not done.
std::vector<std::string> shortfalls_of(const AtlasRecord& record);

/// Throws `Error` for bad input, and for a platform that cannot run.
AtlasOutcome run_atlas(const AtlasOptions& options, Progress& progress);

}  // namespace ulpscope::atlas
