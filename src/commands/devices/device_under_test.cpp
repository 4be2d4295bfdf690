#include "src/commands/devices/device_under_test.h"

#include <algorithm>
#include <set>

#include "device/cuda/cuda_context.h"
#include "device/cuda/nvml.h"
#include "device/cuda/nvrtc.h"
#include "device/embedded_file.h"
#include "device/host/cpu_loads.h"
#include "device/host/machine.h"
#include "device/opencl/devices.h"
#include "src/commands/devices/inventory.h"
#include "src/targets/platforms.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::devices {

DeviceUnderTest::DeviceUnderTest(const std::string& platform) : device_(describe_device(platform)) {
  if (const auto number = device_number(platform, "cuda")) {
    gpu_ = &Gpu::open(*number);
    context_ = open_cuda_here(*number);
    sensors_ = nvml_sensors(*gpu_);
  } else if (const auto other = device_number(platform, "opencl")) {
    context_ = opencl::worker(*other);
  } else {
    context_ = open_cpu_loads();
    sensors_ = [] { return Reading{measured_mhz()}; };
  }
  loads_ = build("");
}

std::size_t DeviceUnderTest::groups() const {
  if (device_.kind == "cpu") {
    return available_cores();
  }
  constexpr std::size_t most_resident_threads = 2048;
  return device_.compute_units * (is_cpu() ? 2 : most_resident_threads / load_threads);
}

std::size_t DeviceUnderTest::free_memory() const {
  if (gpu_ != nullptr) {
    return gpu_->free_memory();
  }
  const std::size_t total = device_.memory_bytes.value_or(0);
  return is_cpu() ? std::min(total, available_memory()) : total;
}

std::unique_ptr<Executable> DeviceUnderTest::build(const std::string& more,
                                                   const std::vector<std::string>& flags) {
  const auto source = embedded_file("load_layout.h").text + embedded_file("loads.cu").text + more;
  if (gpu_ != nullptr) {
    return context_->load(
        nvrtc::compile({{"program.cu", source}}, nvrtc::options_for(gpu_->capability(), flags)));
  }
  if (device_.kind == "opencl") {
    return context_->load(opencl::code_of(embedded_file("opencl_pragmas.cl").text + source, flags));
  }
  return context_->load(source);
}

double DeviceUnderTest::launch(const std::string& entry, std::size_t groups,
                               std::vector<Argument> arguments, Executable* code) {
  return (code != nullptr ? *code : *loads_)
      .run({.entry = entry,
            .grid = Dimensions::of(groups),
            .block = {load_threads},
            .arguments = std::move(arguments),
            .limit = answer_limit()})
      .seconds;
}

Work DeviceUnderTest::launch_logged(const std::string& entry, std::size_t groups,
                                    std::vector<Argument> arguments, Executable* code) {
  Work work;
  arguments.insert(std::ranges::find(arguments, ArgumentKind::number, &Argument::kind),
                   argument::zeroed_output(std::as_writable_bytes(std::span(&work.log, 1))));
  work.seconds = launch(entry, groups, std::move(arguments), code);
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
