#pragma once

#include <functional>

#include "src/commands/atlas/record.h"
#include "support/context.h"

namespace ulpscope::atlas {

struct Options {
  Request request;
  std::string baseline;  // A record's path.
  unsigned threads = 0;
  std::function<void(const std::string&)> announce;  // Told of each stage as it begins.
};

/// What was asked for and not done.
std::vector<std::string> shortfalls_of(const Record& record);

/// Throws `Error` for bad input, and for a platform that cannot run.
Record run(const Options& options, Context& context);

}  // namespace ulpscope::atlas
