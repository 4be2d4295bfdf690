#include "src/commands/devices/inventory.h"

#include <algorithm>
#include <cmath>

#include "device/cuda/gpu.h"
#include "device/cuda/nvrtc.h"
#include "device/host/compiler.h"
#include "device/host/cpu_loads.h"
#include "device/host/machine.h"
#include "device/model/tensor_core.h"
#include "device/opencl/devices.h"
#include "src/commands/devices/architectures.h"
#include "src/commands/devices/claims.h"
#include "src/targets/environment.h"
#include "src/targets/platforms.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

Device describe_cpu() {
  Device cpu{.target = "host",
             .kind = "cpu",
             .name = cpu_name(),
             .memory_bytes = total_memory(),
             .formats = {"f64", "f32"},
             .compute_units = physical_cores(),
             .mhz = std::round(measured_mhz()),
             .resident_threads = available_cores()};
  if (const std::size_t bytes = fma_vector_bytes(); bytes != 0) {
    constexpr std::size_t pipes = 2;
    cpu.lanes = pipes * bytes / sizeof(float);
    cpu.peaks = {peak_of(cpu, "lanes", "f64", 2 * pipes * bytes / sizeof(double)),
                 peak_of(cpu, "lanes", "f32", 2 * *cpu.lanes)};
    cpu.notes.push_back(
        fmt::format("The peaks assume two {}-bit FMA units a core, which a CPU does not report. "
                    "The clock is measured.",
                    8 * bytes));
  }
  return cpu;
}

Device describe_gpu(const std::string& platform, const Gpu& gpu) {
  const auto attribute = [&](Gpu::Attribute which) {
    return static_cast<std::uint64_t>(gpu.attribute(which));
  };
  // Memory moves data on both edges of its clock.
  const auto bandwidth =
      2000 * attribute(Gpu::memory_clock_khz) * attribute(Gpu::memory_bus_bits) / 8;
  Device device{.target = platform,
                .kind = "cuda",
                .name = gpu.name(),
                .capability = capability_name(gpu.capability()),
                .driver = Gpu::driver_version(),
                .memory_bytes = gpu.total_memory(),
                .memory_bytes_per_second = static_cast<double>(bandwidth),
                .ecc = attribute(Gpu::ecc_enabled) != 0,
                .compute_units = attribute(Gpu::multiprocessors),
                .mhz = gpu.attribute(Gpu::clock_khz) / 1000.0};
  add_architecture(device, gpu.capability());
  device.warp_size = attribute(Gpu::warp_size);
  device.resident_threads = device.compute_units * attribute(Gpu::threads_per_multiprocessor);
  return device;
}

const char* type_of(const opencl::DeviceInfo& info) {
  if (info.is_gpu()) {
    return "gpu";
  }
  return info.is_cpu() ? "cpu" : "other";
}

Device describe_opencl(const std::string& platform, const opencl::DeviceInfo& info) {
  Device device{.target = platform,
                .kind = "opencl",
                .name = info.name.data(),
                .type = type_of(info),
                .platform = info.platform.data(),
                .capability = join({"OpenCL", split(info.version.data()).at(1)}, " "),
                .driver = info.driver.data(),
                .memory_bytes = info.memory_bytes,
                .ecc = info.has_ecc != 0,
                .compute_units = info.compute_units,
                .mhz = static_cast<double>(info.mhz)};
  for (const auto& [format, config] :
       {std::pair{"f64", info.f64_config}, {"f32", info.f32_config}, {"f16", info.f16_config}}) {
    if (config != 0) {
      device.formats.emplace_back(format);
    }
  }
  if (info.warp_size != 0) {
    device.warp_size = info.warp_size;
  }
  return device;
}

Device describe_card(const CardOptions& card) {
  const auto name = lower_case(trim(card.architecture));
  const int capability = device_number(name, "sm_").value_or(0);
  Device device{.target = name,
                .kind = "cuda",
                .origin = "modelled",
                .name = card.geforce ? "a GeForce card" : "a card",
                .capability = capability_name(capability),
                .compute_units = card.sms.value_or(0),
                .mhz = card.mhz.value_or(0)};
  if (!add_architecture(device, capability)) {
    throw Error("no architecture '{}'; they are {}", excerpt(card.architecture),
                known_architectures());
  }
  if (device.compute_units == 0 || device.mhz == 0) {
    throw Error(
        "give the card's SMs and boost clock, as in 'ulpscope devices sm_75 --sms 40 --mhz 1590'");
  }
  return device;
}

void add_compilers(Record& record) {
  const auto add = [&](const char* target, const auto& version) {
    try {
      add_target(record.environment, target, {.compiler = version()});
    } catch (const Error& error) {
      record.skipped.push_back({target, error.what()});
    }
  };
  for (const char* platform : {"host", "gcc", "clang"}) {
    add(platform, [&] { return HostCompiler(host_compiler(platform), {}).version(); });
  }
  add("cuda", nvrtc::version);
}

}  // namespace

Device describe_device(const std::string& platform) {
  if (const auto number = device_number(platform, "cuda")) {
    return describe_gpu(platform, Gpu::open(*number));
  }
  const auto number = device_number(platform, "opencl");
  return number ? describe_opencl(platform, opencl::device(*number)) : describe_cpu();
}

Record run(const CardOptions& card, Context& context) {
  const UsingContext using_context(context);
  Record record{"devices", describe_machine(1)};
  if (!card.architecture.empty()) {
    record.devices = {describe_card(card)};
    return record;
  }
  if (card.sms || card.mhz || card.geforce) {
    throw Error(
        "--sms, --mhz and --geforce describe a card that is not here; name its architecture, such "
        "as sm_75");
  }
  record.devices = {describe_cpu()};
  for (const char* family : {"cuda*", "opencl*"}) {
    for (const auto& platform : expand_target(family)) {
      try {
        Device& device = record.devices.emplace_back(describe_device(platform));
        if (device.kind == "opencl") {
          device.claims = test_claims(platform);
        }
      } catch (const Error& error) {
        record.skipped.push_back({platform, error.what()});
      }
    }
  }
  add_compilers(record);
  return record;
}

std::vector<std::string> device_names(const std::vector<std::string>& named) {
  std::vector<std::string> names;
  for (const auto& text : named) {
    auto name = lower_case(trim(text));
    const auto family = device_family(name);
    if (name != "host" && family != "cuda" && family != "opencl") {
      throw Error(
          "'{}' is no device; name host, cuda, cuda1, ... or opencl, opencl1, ..., with no mode",
          excerpt(text));
    }
    name = device_number(name, family) == 0 ? family : name;
    add_once(names, name);
  }
  return names;
}

std::vector<std::string> all_gpus() {
  auto names = Gpu::has_driver() ? expand_target("cuda*") : std::vector<std::string>{};
  const bool has_cuda = !names.empty();
  for (const auto& name : local_devices("opencl")) {
    const auto info = opencl::device(device_number(name, "opencl").value_or(0));
    if (info.is_gpu() &&
        !(has_cuda && std::string_view(info.vendor.data()).starts_with("NVIDIA"))) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace ulpscope::devices
