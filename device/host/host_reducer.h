#pragma once

#include "device/host/worker.h"
#include "device/reducer.h"

namespace ulpscope {

std::unique_ptr<Reducer> open_host_reducer(const std::vector<std::string>& compiler,
                                           std::vector<std::string> flags,
                                           const Launcher& launcher);

}  // namespace ulpscope
