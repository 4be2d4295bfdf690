#pragma once

#include "src/commands/devices/record.h"
#include "support/context.h"

namespace ulpscope::devices {

struct BurnOptions {
  std::vector<std::string> targets;
  std::vector<std::string> only;
  std::optional<double> seconds;
  std::optional<double> memory_percent;
  std::optional<std::string> inject;
};

/// Loads all the devices at once. Throws `Error` for bad options.
Record run(const BurnOptions& options, Context& context);

}  // namespace ulpscope::devices
