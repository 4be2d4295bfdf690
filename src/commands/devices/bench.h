#pragma once

#include "src/commands/devices/record.h"
#include "support/context.h"

namespace ulpscope::devices {

struct BenchOptions {
  std::vector<std::string> targets;
  std::vector<std::string> only;
  std::optional<double> seconds;  // Of each measurement.
};

/// Measures one device after another. Throws `Error` for bad options.
Record run(const BenchOptions& options, Context& context);

}  // namespace ulpscope::devices
