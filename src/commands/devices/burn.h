#pragma once

#include "src/commands/devices/devices_record.h"
#include "support/progress.h"

namespace ulpscope::devices {

struct BurnOptions {
  std::vector<std::string> targets;
  std::vector<std::string> only;
  std::optional<double> seconds;
  std::optional<double> memory_percent;
  std::optional<std::string> inject;
};

/// Loads all the devices at once. Throws `Error` for bad options.
DevicesOutcome run_burn(const BurnOptions& options, Progress& progress);

}  // namespace ulpscope::devices
