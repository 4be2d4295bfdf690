#pragma once

#include "reference/format.h"
#include "src/commands/devices/device_under_test.h"

// Work whose answers are known beforehand, and are compared bit for bit on the device. Each load
// refers to its device.
namespace ulpscope::devices {

/// What to do to one value in each launch, to prove that the comparison sees it.
enum class Fault : std::uint8_t { none, bit, nan };

/// Those in which the device has FMA.
std::vector<const Format*> chain_formats(const DeviceUnderTest& tested);

/// Chains of FMAs. Their answers are MPFR's.
Step chain_load(DeviceUnderTest& tested, const Format& format, Fault fault);

/// Those for which a GPU of that capability has mma.sync in hardware.
std::vector<const Format*> tensor_formats(int capability);

/// mma.sync in the shapes of `capability`. Its answers come from integer arithmetic.
Step tensor_load(DeviceUnderTest& tested, const Format& format, int capability, Fault fault);

/// Some of a device's memory, whose contents follow from the address and a key.
class PatternedMemory {
 public:
  static constexpr std::size_t granule = std::size_t{16} * load_threads * pairs_filled;

  /// `bytes` is a multiple of `granule`.
  PatternedMemory(DeviceUnderTest& tested, std::size_t bytes)
      : tested_(&tested), bytes_(bytes), buffer_(tested.context().allocate(bytes)) {}

  /// With a key that no memory has had before.
  Work fill(Fault fault = Fault::none);
  Work verify();
  Work copy_from(const PatternedMemory& other);

  std::size_t size() const { return bytes_; }
  DeviceMemory& buffer() { return *buffer_; }

 private:
  DeviceUnderTest* tested_;
  std::size_t bytes_;
  std::unique_ptr<DeviceMemory> buffer_;
  std::uint64_t key_ = 0;
};

}  // namespace ulpscope::devices
