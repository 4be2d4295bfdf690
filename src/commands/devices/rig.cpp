#include "src/commands/devices/rig.h"

#include <algorithm>
#include <set>

#include "device/cuda/cuda_processor.h"
#include "device/cuda/nvml.h"
#include "device/embedded_file.h"
#include "device/host/cpu_processor.h"
#include "device/host/machine.h"
#include "device/opencl/opencl_processor.h"
#include "src/commands/devices/inventory.h"
#include "src/targets/platforms.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::devices {

Rig::Rig(const std::string& platform) : device_(describe_device(platform)) {
  if (const auto number = device_number(platform, "cuda")) {
    gpu_ = &Gpu::open(*number);
    processor_ = open_cuda_processor(*gpu_);
    sensors_ = nvml_sensors(*gpu_);
  } else if (const auto other = device_number(platform, "opencl")) {
    processor_.reset(&opencl::processor(*other), [](Processor* /*shared*/) {});
  } else {
    processor_ = open_cpu_processor();
    sensors_ = [] { return Reading{measured_mhz()}; };
  }
  program_ = build("");
  log_ = processor_->allocate(sizeof(LoadLog));
}

std::size_t Rig::groups() const {
  constexpr std::size_t most_resident_threads = 2048;
  return device_.kind == "cpu"
             ? available_cores()
             : device_.compute_units * (is_cpu() ? 2 : most_resident_threads / group_size);
}

std::size_t Rig::free_memory() const {
  const std::size_t total = device_.memory_bytes.value_or(0);
  return gpu_ != nullptr ? gpu_->free_memory()
         : is_cpu()      ? std::min(total, available_memory())
                         : total;
}

std::unique_ptr<DeviceProgram> Rig::build(const std::string& more,
                                          const std::vector<std::string>& flags) {
  return processor_->build(
      (device_.kind == "opencl" ? embedded_file("opencl_pragmas.cl").text : "") +
          embedded_file("load_layout.h").text + embedded_file("loads.cu").text + more,
      flags);
}

Work Rig::logged(std::size_t groups, const std::function<double(DeviceBuffer*)>& launch) {
  Work work;
  const auto bytes = std::as_writable_bytes(std::span(&work.log, 1));
  log_->write(bytes);
  work.seconds = launch(log_.get());
  log_->read(bytes);
  if (work.log.groups != groups) {
    throw Error("{} of a kernel's {} groups ran to their end", work.log.groups, groups);
  }
  return work;
}

Step paced(std::function<Work(std::uint64_t)> run) {
  return [run = std::move(run), repeats = 1.0]() mutable {
    constexpr double aim = 0.01;
    const Work work = run(static_cast<std::uint64_t>(repeats));
    if (work.seconds < 0.7 * aim || work.seconds > 2 * aim) {
      repeats = std::clamp(repeats * std::min(aim / work.seconds, 16.0), 1.0, 1e9);
    }
    return work;
  };
}

Conditions conditions_in(const std::vector<Reading>& readings) {
  Conditions conditions;
  std::vector<double> clocks;
  std::set<std::string> reasons;
  double throttled = 0;
  double told = 0;
  for (const Reading& reading : readings) {
    if (reading.mhz) {
      clocks.push_back(*reading.mhz);
    }
    conditions.highest_celsius = std::max(conditions.highest_celsius, reading.celsius);
    conditions.highest_watts = std::max(conditions.highest_watts, reading.watts);
    if (reading.throttling) {
      reasons.insert(reading.throttling->begin(), reading.throttling->end());
      throttled += reading.throttling->empty() ? 0 : 1;
      conditions.throttling.emplace(reasons.begin(), reasons.end());
      conditions.throttled_share = throttled / ++told;
    }
  }
  if (!clocks.empty()) {
    std::ranges::sort(clocks);
    conditions.mhz = clocks[clocks.size() / 2];
    conditions.lowest_mhz = clocks.front();
  }
  const auto rise = [&](auto counter) -> std::optional<std::uint64_t> {
    const bool is_known =
        !readings.empty() && readings.front().*counter && readings.back().*counter;
    return is_known ? std::optional(*(readings.back().*counter) - *(readings.front().*counter))
                    : std::nullopt;
  };
  conditions.ecc_corrected = rise(&Reading::ecc_corrected);
  conditions.ecc_uncorrected = rise(&Reading::ecc_uncorrected);
  return conditions;
}

}  // namespace ulpscope::devices
