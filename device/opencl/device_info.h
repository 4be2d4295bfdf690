#pragma once

#include <array>
#include <cstdint>

namespace ulpscope::opencl {

/// The bits of cl_device_fp_config.
enum FpConfig : std::uint8_t {
  denormals = 1 << 0,
  infinities_and_nans = 1 << 1,
  round_to_nearest = 1 << 2,
  round_to_zero = 1 << 3,
  round_to_infinity = 1 << 4,
  fused_multiply_add = 1 << 5,
  correctly_rounded_divide_sqrt = 1 << 7,
};

using Text = std::array<char, 256>;

/// What a device says of itself.
struct DeviceInfo {
  Text platform;
  Text name;
  Text vendor;
  Text driver;
  Text version;
  Text profile;
  std::uint64_t type;
  std::uint64_t memory_bytes;

  // Sets of FpConfig; empty where the device lacks the format.
  std::uint64_t f16_config;
  std::uint64_t f32_config;
  std::uint64_t f64_config;
  std::uint32_t compute_units;
  std::uint32_t mhz;
  std::uint32_t has_ecc;
  std::uint32_t warp_size;  // 0 unless it is NVIDIA's or AMD's.

  bool is_cpu() const { return (type & 2) != 0; }
  bool is_gpu() const { return (type & 4) != 0; }
};

}  // namespace ulpscope::opencl
