#include "src/commands/devices/architectures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "device/model/tensor_core.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

struct Architecture {
  int capability;
  unsigned threads;                  // Resident in one SM.
  std::array<unsigned, 3> lanes;     // Each does one FMA a clock.
  std::array<unsigned, 7> tensor{};  // Dense operations a clock.
};

constexpr std::array lane_formats{"f64", "f32", "f16"};
constexpr std::array rated_formats{"f64", "tf32", "f16", "bf16", "e4m3", "i8", "i4"};

// For one SM. Threads and lanes are from the CUDA C++ Programming Guide, and tensor rates follow
// from NVIDIA's architecture papers. 0 stands for a unit that is absent, emulated or unpublished.
constexpr std::array<Architecture, 24> architectures{{
    {10, 768, {0, 8}},
    {11, 768, {0, 8}},
    {12, 1024, {0, 8}},
    {13, 1024, {1, 8}},
    {20, 1536, {16, 32}},
    {21, 1536, {4, 48}},
    {30, 2048, {8, 192}},
    {32, 2048, {8, 192}},
    {35, 2048, {64, 192}},
    {37, 2048, {64, 192}},
    {50, 2048, {4, 128}},
    {52, 2048, {4, 128}},
    {53, 2048, {4, 128, 256}},
    {60, 2048, {32, 64, 128}},
    {61, 2048, {4, 128, 2}},
    {62, 2048, {4, 128, 256}},
    {70, 2048, {32, 64, 128}, {0, 0, 1024}},
    {75, 1024, {2, 64, 128}, {0, 0, 1024, 0, 0, 2048, 4096}},
    {80, 2048, {32, 64, 256}, {128, 1024, 2048, 2048, 0, 4096, 8192}},
    {86, 1536, {2, 128, 128}, {0, 512, 1024, 1024, 0, 2048, 4096}},
    {89, 1536, {2, 128, 128}, {0, 512, 1024, 1024, 2048, 2048, 4096}},
    {90, 2048, {64, 128, 256}, {256, 2048, 4096, 4096, 8192, 8192, 0}},
    {100, 2048, {64, 128, 0}, {0, 4096, 8192, 8192, 16384, 16384, 0}},
    {120, 1536, {2, 128, 128}, {0, 512, 1024, 1024, 2048, 2048, 0}},
}};

/// The first capability that computes in each format.
constexpr std::array<std::pair<const char*, int>, 12> first_with{{{"f64", 13},
                                                                  {"f32", 10},
                                                                  {"tf32", 80},
                                                                  {"f16", 53},
                                                                  {"bf16", 80},
                                                                  {"e4m3", 89},
                                                                  {"e5m2", 89},
                                                                  {"e2m3", 100},
                                                                  {"e3m2", 100},
                                                                  {"e2m1", 100},
                                                                  {"i8", 61},
                                                                  {"i4", 75}}};

bool name_has(const Device& device, std::initializer_list<const char*> words) {
  return std::ranges::any_of(
      words, [&](const char* word) { return device.name.find(word) != std::string::npos; });
}

void add_tensor_peaks(Device& device, const Architecture& row) {
  if (lacks_tensor_cores(row.capability, device.name)) {
    device.notes.emplace_back("This chip has no tensor cores.");
    return;
  }
  const bool is_halved = name_has(device, {"GeForce"});
  for (std::size_t index = 0; index < rated_formats.size(); ++index) {
    const std::string_view format = rated_formats[index];
    if (row.tensor[index] != 0) {
      Peak& peak = device.peaks.emplace_back(peak_of(
          device, "tensor", format, row.tensor[index] / (is_halved && format[0] != 'i' ? 2 : 1)));
      if (row.capability >= 80 && format != "f64") {
        peak.sparse_tera_ops = 2 * peak.dense_tera_ops;
      }
    }
  }
  if (is_halved && row.capability >= 75) {
    device.notes.emplace_back(
        "A GeForce's tensor cores take twice as long with binary32 sums, which these figures "
        "assume.");
  }
  if (row.capability == 90) {
    device.notes.emplace_back(
        "NVIDIA quotes the tensor formats other than f64 at a lower clock: 1830 MHz for the H100 "
        "SXM5.");
  }
}

}  // namespace

Peak peak_of(const Device& device, const char* unit, std::string_view format,
             std::uint64_t per_clock) {
  return {unit, std::string(format), per_clock,
          static_cast<double>(device.compute_units * per_clock) * device.mhz / 1e6};
}

bool add_architecture(Device& device, int capability) {
  for (const auto& [format, first] : first_with) {
    if (capability >= first) {
      device.formats.emplace_back(format);
    }
  }
  const auto* row = std::ranges::find(architectures, capability, &Architecture::capability);
  if (row == architectures.end()) {
    device.notes.emplace_back("The rates of this capability are not known.");
    return false;
  }
  device.lanes = row->lanes[1];
  device.warp_size = 32;
  device.resident_threads = device.compute_units * row->threads;
  auto lanes = row->lanes;
  if (capability == 35 && name_has(device, {"GeForce"}) && !name_has(device, {"TITAN"})) {
    lanes[0] = 8;  // Such boards run binary64 at an eighth of the chip's rate.
  }
  for (std::size_t index = 0; index < lane_formats.size(); ++index) {
    if (lanes[index] != 0) {
      device.peaks.push_back(
          peak_of(device, "lanes", lane_formats[index], std::uint64_t{2} * lanes[index]));
    }
  }
  add_tensor_peaks(device, *row);
  return true;
}

std::string known_architectures() {
  std::vector<std::string> names(architectures.size());
  std::ranges::transform(architectures, names.begin(), [](const Architecture& row) {
    return fmt::format("sm_{}", row.capability);
  });
  return join(names, ", ");
}

}  // namespace ulpscope::devices
