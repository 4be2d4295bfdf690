#pragma once

#include "src/commands/devices/record.h"
#include "support/context.h"

namespace ulpscope::devices {

/// A card that is not here.
struct CardOptions {
  std::string architecture;  // Such as "sm_75".
  std::optional<std::uint64_t> sms;
  std::optional<double> mhz;
  bool geforce = false;
};

/// Of host, cuda, cuda1, opencl and so on. Throws if that device is not here.
Device describe_device(const std::string& platform);

/// The card if one is named, or else all that this machine has.
Record run(const CardOptions& card, Context& context);

/// `named` without repeats, after throwing for what is no device's name.
std::vector<std::string> device_names(const std::vector<std::string>& named);

/// Each GPU once: by CUDA if it is NVIDIA's, else by OpenCL. A CUDA driver that fails counts as one
/// GPU, so that opening it tells what is wrong.
std::vector<std::string> all_gpus();

}  // namespace ulpscope::devices
