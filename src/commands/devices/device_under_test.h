#pragma once

#include <memory>

#include "device/cuda/gpu.h"
#include "device/kernels/load_layout.h"
#include "device/launch.h"
#include "device/sensors.h"
#include "src/commands/devices/record.h"

namespace ulpscope::devices {

/// A stretch of checked work.
struct Work {
  double seconds = 0;
  double amount = 0;  // Operations, bytes or results.
  LoadLog log{};
};

/// A device, made ready to run kernels/loads.cu.
class DeviceUnderTest {
 public:
  /// Throws if the device is not here, or the kernels do not build.
  explicit DeviceUnderTest(const std::string& platform);

  const Device& device() const { return device_; }
  const Gpu* gpu() const { return gpu_; }  // Null unless it is CUDA's.
  bool is_cpu() const { return device_.kind == "cpu" || device_.type == "cpu"; }
  DeviceContext& context() { return *context_; }
  Reading read_sensors() const { return sensors_(); }

  /// As many as keep every unit busy.
  std::size_t groups() const;
  std::size_t free_memory() const;

  /// loads.cu with `more` after it.
  std::unique_ptr<Executable> build(const std::string& more,
                                    const std::vector<std::string>& flags = {});

  /// Launches so many groups of an entry of `code`, or else of loads.cu. Returns the seconds.
  double launch(const std::string& entry, std::size_t groups, std::vector<Argument> arguments,
                Executable* code = nullptr);

  /// The same for an entry that takes a log between its arrays and its numbers. Throws unless all
  /// groups ran to their end.
  Work launch_logged(const std::string& entry, std::size_t groups, std::vector<Argument> arguments,
                     Executable* code = nullptr);

 private:
  Device device_;
  const Gpu* gpu_ = nullptr;
  std::shared_ptr<DeviceContext> context_;
  Sensors sensors_ = [] { return Reading{}; };
  std::unique_ptr<Executable> loads_;
};

template <class Word>
Argument input_of(const std::vector<Word>& words) {
  return argument::input(std::as_bytes(std::span(words)));
}

/// Each call does some work, which can be repeated without end.
using Step = std::function<Work()>;

/// Chooses the repeats that make each call of `run` take about ten milliseconds. That dwarfs the
/// cost of a launch, and stays far from a display's watchdog.
Step paced(std::function<Work(std::uint64_t repeats)> run);

Conditions conditions_in(const std::vector<Reading>& readings);

}  // namespace ulpscope::devices
