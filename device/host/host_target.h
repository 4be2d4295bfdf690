#pragma once

#include "device/host/host_executable.h"
#include "device/target.h"

namespace ulpscope {

/// This CPU, through the compiler that the words of `program` start.
std::unique_ptr<Target> open_host(const TargetSpec& spec, const std::vector<std::string>& program,
                                  const Launcher& launcher = {});

}  // namespace ulpscope
