#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/commands/common/result.h"
#include "src/output/document.h"
#include "src/output/key_rules.h"

// Everything that devices, devices bench and devices burn report. The members are named as their
// JSON keys, which docs/devices.md describes.
namespace ulpscope::devices {

struct Peak {
  std::string unit;  // "lanes" or "tensor".
  std::string format;
  std::uint64_t per_clock = 0;  // Dense operations of one SM or core. An FMA is two.
  double dense_tera_ops = 0;
  std::optional<double> sparse_tera_ops{};
};

struct Claim {
  std::string format;
  std::string claim;
  bool claimed = false;
  std::optional<bool> observed{};
  std::optional<std::string> op{};  // That of the witness.
  std::optional<Witness> witness{};

  bool is_broken() const { return claimed && observed == false; }
};

/// What the sensors showed during some work.
struct Conditions {
  std::optional<double> mhz{};  // The median.
  std::optional<double> lowest_mhz{};
  std::optional<double> highest_celsius{};
  std::optional<double> highest_watts{};
  std::optional<std::vector<std::string>> throttling{};
  std::optional<double> throttled_share{};
  std::optional<std::uint64_t> ecc_corrected{};
  std::optional<std::uint64_t> ecc_uncorrected{};
};

struct Measurement {
  std::string test;  // fma, mma, matmul, read, write, copy, upload, download, or a function.
  std::optional<std::string> format{};
  std::optional<std::string> mode{};
  std::string counts = "operations";  // Or "bytes" or "results".
  double rate = 0;                    // The samples' median, in a second.
  double best = 0;
  std::optional<double> sustained{};  // Where the samples are bursts: the median with no rests.
  double noise = 0;                   // Their interquartile range, over the median.
  std::uint64_t samples = 0;
  std::optional<double> peak{};
  bool verified = false;
  std::optional<double> relative_error{};
  std::optional<double> max_ulp_error{};
  Conditions conditions{};
};

struct WrongResult {
  std::optional<std::uint64_t> unit;  // The SM, or the CPU's number.
  std::uint64_t place = 0;            // In memory an offset, and otherwise a pattern's number.
  std::string got;
  std::string expected;
};

struct UnitErrors {
  std::uint64_t unit = 0;
  std::uint64_t errors = 0;
};

struct LoadReport {
  std::string load;  // "arithmetic", "tensor" or "memory".
  std::optional<std::string> format{};
  double seconds = 0;
  double work = 0;  // Operations, or bytes, whose results were compared.
  std::uint64_t errors = 0;
  std::vector<UnitErrors> by_unit{};
  std::vector<WrongResult> first{};
};

struct Burn {
  double seconds = 0;
  std::uint64_t memory_bytes = 0;
  std::vector<LoadReport> loads{};
  Conditions conditions{};
  std::optional<std::string> failure{};

  std::uint64_t errors() const;
};

struct Device {
  std::string target;
  std::string kind;  // "cpu", "cuda" or "opencl".
  std::string origin = "measured";
  std::string name{};
  std::optional<std::string> type{};  // Of an OpenCL device: "gpu", "cpu" or "other".
  std::optional<std::string> platform{};
  std::optional<std::string> capability{};
  std::optional<std::string> driver{};
  std::optional<std::uint64_t> memory_bytes{};
  std::optional<double> memory_bytes_per_second{};
  std::optional<bool> ecc{};
  std::vector<std::string> formats{};
  std::uint64_t compute_units = 0;  // A CPU's cores, or a GPU's SMs.
  double mhz = 0;
  std::optional<std::uint64_t> lanes{};  // Binary32 lanes of one unit.
  std::optional<std::uint64_t> warp_size{};
  std::optional<std::uint64_t> resident_threads{};
  std::vector<Peak> peaks{};
  std::vector<std::string> notes{};
  std::optional<std::vector<Claim>> claims{};
  std::optional<std::vector<Measurement>> measurements{};
  std::optional<Burn> burn{};
};

struct Record {
  static constexpr std::string_view command = "devices";
  std::string full_command;  // "devices", "devices bench" or "devices burn". In JSON: command.
  Environment environment;
  std::optional<std::string> injected{};
  bool interrupted = false;
  std::vector<Device> devices{};
  std::vector<Skipped> skipped{};
  std::vector<std::string> not_done{};  // What was asked for and not done.

  static constexpr std::array key_rules{stored_as("full_command", "command"),
                                        may_be_missing("not_done")};
};

/// Broken claims, results that failed their check and errors under load, a sentence each.
std::vector<std::string> findings_in(const Device& device);

/// Of a bench or a burn.
std::vector<std::string> shortfalls_of(const Record& record);

bool has_finding(const Record& record);

std::string record_as_junit(const Record& record);

Document document_of(const Record& record);

}  // namespace ulpscope::devices
