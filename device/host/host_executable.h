#pragma once

#include <functional>

#include "device/kernel_source.h"
#include "device/launch.h"

namespace ulpscope {

/// How a worker is started.
struct Launcher {
  std::vector<std::string> runner{};       // Such as an emulator, which takes the program's name.
  std::vector<std::string> environment{};  // NAME=VALUE entries.
};

/// kernels/host_main.h and the files that it includes.
std::vector<SourceFile> host_main_sources();

/// Runs `program`, which was built around host_main.h, in a worker for each thread that launches.
/// If the program may open libraries, `trial` is called before its first digest, so that those
/// count before the real work as they do afterwards.
std::unique_ptr<Executable> load_on_host(const std::string& program, Launcher launcher,
                                         std::function<void(Executable&)> trial = {});

}  // namespace ulpscope
