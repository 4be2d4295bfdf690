#pragma once

#include "device/launch.h"

// A device can be used through a worker: the ulpscope program, started from the context's `worker`.
// Nothing else stops a GPU's kernel that hangs, or gives back a context that a fault has spoilt.
namespace ulpscope {

/// The worker's arguments are this, the platform, the device's number and two descriptors.
inline constexpr std::string_view worker_option = "--device-worker";

/// Starts the worker, and does not wait for it. Any thread may use the result, and what that makes
/// keeps it alive. `usual_limit` is for a launch that has none, and `settings` are NAME=VALUE
/// entries of the environment.
///
/// After a crash, a hang or Ctrl-C, the next request starts a new worker. Code is then loaded
/// again, but resident memory is lost, and any use of it throws.
std::shared_ptr<DeviceContext> open_in_worker(const std::string& platform, int number,
                                              std::chrono::seconds usual_limit,
                                              std::vector<std::string> settings = {});

/// The worker's side. It returns when the socket is closed, and leaves the device open.
void serve_device(std::unique_ptr<DeviceContext> (*open)(int), int number, int socket,
                  int memory_file);

}  // namespace ulpscope
