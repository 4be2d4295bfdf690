#pragma once

#include "device/host/compiler.h"
#include "device/host/host_executable.h"
#include "device/routine.h"

namespace ulpscope {

std::unique_ptr<Executable> routine_on_cpu(const Routine& routine, const HostCompiler& compiler,
                                           const Launcher& launcher);

}  // namespace ulpscope
