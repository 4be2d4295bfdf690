#include "src/targets/device_families.h"

#include <algorithm>
#include <array>

#include "device/cuda/cuda_target.h"
#include "device/cuda/gpu.h"
#include "device/opencl/devices.h"
#include "device/opencl/opencl_target.h"

namespace ulpscope {
namespace {

std::size_t count_gpus() { return Gpu::count(); }
std::size_t count_opencl_devices() { return opencl::devices().size(); }

constexpr std::array family_table{
    DeviceFamily{"cuda", count_gpus, open_cuda},
    DeviceFamily{"cublas", count_gpus, nullptr},
    DeviceFamily{"opencl", count_opencl_devices, open_opencl},
};

}  // namespace

std::span<const DeviceFamily> device_families() { return family_table; }

std::vector<std::string> device_family_names() {
  std::vector<std::string> names(family_table.size());
  std::ranges::transform(family_table, names.begin(), &DeviceFamily::name);
  return names;
}

}  // namespace ulpscope
