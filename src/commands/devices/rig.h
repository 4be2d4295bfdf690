#pragma once

#include <memory>

#include "device/cuda/gpu.h"
#include "device/kernels/load_layout.h"
#include "device/processor.h"
#include "device/sensors.h"
#include "src/commands/devices/devices_record.h"

namespace ulpscope::devices {

/// A stretch of checked work.
struct Work {
  double seconds = 0;
  double amount = 0;  // Operations, bytes or results.
  LoadLog log{};
};

/// A device, made ready to run kernels/loads.cu.
class Rig {
 public:
  /// Throws if the device is not here, or the kernels do not build.
  explicit Rig(const std::string& platform);

  const Device& device() const { return device_; }
  const Gpu* gpu() const { return gpu_; }  // Null unless it is CUDA's.
  bool is_cpu() const { return device_.kind == "cpu" || device_.type == "cpu"; }
  Processor& processor() { return *processor_; }
  DeviceProgram& program() { return *program_; }
  Reading read_sensors() const { return sensors_(); }

  /// As many as keep every unit busy.
  std::size_t groups() const;
  std::size_t free_memory() const;

  /// loads.cu with `more` after it.
  std::unique_ptr<DeviceProgram> build(const std::string& more,
                                       const std::vector<std::string>& flags = {});

  template <class Word>
  std::shared_ptr<DeviceBuffer> upload(const std::vector<Word>& words) {
    auto buffer = processor_->allocate(std::span(words).size_bytes());
    buffer->write(std::as_bytes(std::span(words)));
    return buffer;
  }

  /// Has `launch` run a kernel of `groups` groups with a fresh log. Throws unless all ran to their
  /// end.
  Work logged(std::size_t groups, const std::function<double(DeviceBuffer*)>& launch);

 private:
  Device device_;
  const Gpu* gpu_ = nullptr;
  std::shared_ptr<Processor> processor_;
  Sensors sensors_ = [] { return Reading{}; };
  std::unique_ptr<DeviceProgram> program_;
  std::unique_ptr<DeviceBuffer> log_;
};

/// Each call does some work, which can be repeated without end.
using Step = std::function<Work()>;

/// Chooses the repeats that make each call of `run` take about ten milliseconds. That dwarfs the
/// cost of a launch, and stays far from a display's watchdog.
Step paced(std::function<Work(std::uint64_t repeats)> run);

Conditions conditions_in(const std::vector<Reading>& readings);

}  // namespace ulpscope::devices
