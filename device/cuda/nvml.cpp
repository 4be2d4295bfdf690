#include "device/cuda/nvml.h"

#include <array>

#include "support/error.h"
#include "support/shared_library.h"

namespace ulpscope {
namespace {

/// Declared here, after nvml.h, so that building needs no toolkit.
struct NvmlApi {
  SharedLibrary library{{"libnvidia-ml.so.1"}, "NVML was not found"};
  int (*init)() = library["nvmlInit_v2"];
  int (*device_at)(const char*, void**) = library["nvmlDeviceGetHandleByPciBusId_v2"];
  int (*clock)(void*, int, unsigned*) = library["nvmlDeviceGetClockInfo"];

  int (*power)(void*, unsigned*) = library["nvmlDeviceGetPowerUsage"];

  int (*ecc_errors)(void*, int, int, std::uint64_t*) = library["nvmlDeviceGetTotalEccErrors"];
  // NVML 13.0 deprecates the first two, and older drivers lack the third. The other readings, ECC
  // errors among them, must not depend on any.
  int (*temperature)(void*, int, unsigned*) = if_present("nvmlDeviceGetTemperature");
  int (*throttling)(void*,
                    std::uint64_t*) = if_present("nvmlDeviceGetCurrentClocksThrottleReasons");
  int (*clock_events)(void*, std::uint64_t*) = if_present("nvmlDeviceGetCurrentClocksEventReasons");

  SharedLibrary::Symbol if_present(const char* name) const {
    try {
      return library[name];
    } catch (const Error&) {
      return {nullptr};
    }
  }
};

/// Being idle, or held to a clock that was chosen, is no throttling.
constexpr std::array<std::pair<std::uint64_t, const char*>, 5> reasons{
    {{/*nvmlClocksEventReasonSwPowerCap*/ 0x04, "power cap"},
     {/*nvmlClocksThrottleReasonHwSlowdown*/ 0x08, "hardware slowdown"},
     {/*nvmlClocksEventReasonSwThermalSlowdown*/ 0x20, "heat"},
     {/*nvmlClocksThrottleReasonHwThermalSlowdown*/ 0x40, "heat, by the hardware"},
     {/*nvmlClocksThrottleReasonHwPowerBrakeSlowdown*/ 0x80, "power brake"}}};

Reading read(const NvmlApi& api, void* device) {
  constexpr int multiprocessor_clock = /*NVML_CLOCK_SM*/ 1;
  constexpr int die = /*NVML_TEMPERATURE_GPU*/ 0;
  constexpr int since_loading = /*NVML_VOLATILE_ECC*/ 0;
  Reading reading;
  if (unsigned mhz = 0; api.clock(device, multiprocessor_clock, &mhz) == 0) {
    reading.mhz = mhz;
  }
  if (unsigned celsius = 0;
      api.temperature != nullptr && api.temperature(device, die, &celsius) == 0) {
    reading.celsius = celsius;
  }
  if (unsigned milliwatts = 0; api.power(device, &milliwatts) == 0) {
    reading.watts = milliwatts / 1000.0;
  }
  const auto throttling = api.clock_events != nullptr ? api.clock_events : api.throttling;
  if (std::uint64_t mask = 0; throttling != nullptr && throttling(device, &mask) == 0) {
    auto& names = reading.throttling.emplace();
    for (const auto& [bit, name] : reasons) {
      names.insert(names.end(), (mask & bit) != 0 ? 1 : 0, name);
    }
  }
  for (const auto& [type, count] :
       {std::pair{/*NVML_MEMORY_ERROR_TYPE_CORRECTED*/ 0, &reading.ecc_corrected},
        {/*NVML_MEMORY_ERROR_TYPE_UNCORRECTED*/ 1, &reading.ecc_uncorrected}}) {
    if (std::uint64_t errors = 0; api.ecc_errors(device, type, since_loading, &errors) == 0) {
      *count = errors;
    }
  }
  return reading;
}

}  // namespace

Sensors nvml_sensors(const Gpu& gpu) {
  const auto none = [] { return Reading{}; };
  try {
    static const NvmlApi api;
    // NVML numbers the GPUs in its own order, and ignores CUDA_VISIBLE_DEVICES.
    void* device = nullptr;
    if (api.init() != 0 || api.device_at(gpu.pci_address().c_str(), &device) != 0) {
      return none;
    }
    return [device] { return read(api, device); };
  } catch (const Error&) {
    return none;
  }
}

}  // namespace ulpscope
