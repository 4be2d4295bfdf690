#include "src/commands/devices/burn.h"

#include <algorithm>

#include "src/commands/devices/inventory.h"
#include "src/commands/devices/loads.h"
#include "src/targets/environment.h"
#include "support/chosen_names.h"
#include "support/context.h"
#include "support/error.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double default_burn_seconds = 60;
constexpr double default_gpu_memory_percent = 80;
constexpr double default_cpu_memory_percent = 5;

Fault fault_named(const std::optional<std::string>& name) {
  if (!name) {
    return Fault::none;
  }
  const auto lower = lower_case(*name);
  if (lower != "bit" && lower != "nan") {
    throw Error("--inject takes bit or nan, not '{}'", excerpt(*name));
  }
  return lower == "bit" ? Fault::bit : Fault::nan;
}

std::size_t piece_bytes(const DeviceUnderTest& tested) {
  if (tested.is_cpu()) {
    return 32 * mebibyte;
  }
  return (tested.gpu() != nullptr ? 1024 : 128) * mebibyte;
}

/// Each step reads one piece, which has lain there while the others took their turns, and fills it
/// anew.
Step memory_load(DeviceUnderTest& tested, std::size_t bytes, Fault fault) {
  const std::size_t piece = piece_bytes(tested);
  const auto pieces = std::make_shared<std::vector<PatternedMemory>>();
  for (std::size_t held = 0; held < bytes; held += piece) {
    throw_if_interrupted();
    pieces->emplace_back(tested, std::min(piece, bytes - held))
        .fill(held == 0 ? fault : Fault::none);
  }
  return [pieces, piece, fault, turn = std::size_t{0}]() mutable {
    const std::size_t index = turn++ % pieces->size();
    Work work = (*pieces)[index].verify();
    for (LoggedError& error : work.log.first) {
      error.place += index * piece;
    }
    work.seconds += (*pieces)[index].fill(index == 0 ? fault : Fault::none).seconds;
    return work;
  };
}

class StressTest {
 public:
  StressTest(const std::string& platform, const BurnOptions& options, const ChosenNames& parts,
             Fault fault)
      : tested_(platform) {
    for (const Format* format :
         parts.has("arithmetic") ? chain_formats(tested_) : std::vector<const Format*>{}) {
      add({"arithmetic", std::string(format->name)}, chain_load(tested_, *format, fault));
    }
    const int capability =
        tested_.gpu() != nullptr && parts.has("tensor") ? tested_.gpu()->capability() : 0;
    for (const Format* format : tensor_formats(capability)) {
      add({"tensor", std::string(format->name)}, tensor_load(tested_, *format, capability, fault));
    }
    const double percent = options.memory_percent.value_or(
        tested_.is_cpu() ? default_cpu_memory_percent : default_gpu_memory_percent);
    const auto bytes =
        static_cast<std::size_t>(percent / 100 * static_cast<double>(tested_.free_memory()));
    if (parts.has("memory") && bytes >= PatternedMemory::granule) {
      burn_.memory_bytes = bytes - bytes % PatternedMemory::granule;
      add({"memory"}, memory_load(tested_, burn_.memory_bytes, fault));
    }
  }

  Device run(double seconds, const std::function<void(double)>& advanced) {
    const auto began = Clock::now();
    std::vector readings{tested_.read_sensors()};
    try {
      for (double next_reading = 0; seconds > 0 && !steps_.empty() && !interrupted() &&
                                    (burn_.seconds < seconds || !has_covered_all());) {
        const std::size_t index = most_neglected();
        note(burn_.loads[index], steps_[index]());
        const double now = std::chrono::duration<double>(Clock::now() - began).count();
        advanced((std::min(now, seconds) - std::min(burn_.seconds, seconds)) / seconds);
        burn_.seconds = now;
        if (now >= next_reading) {
          readings.push_back(tested_.read_sensors());
          next_reading = now + std::max(0.2, seconds / 10000);
        }
      }
    } catch (const Error& error) {
      burn_.failure = error.what();
    } catch (const Interrupted&) {
      // What was done stands.
    }
    // The first and last readings are of a device at rest, and serve only the ECC counts.
    readings.push_back(tested_.read_sensors());
    readings.front().mhz = readings.back().mhz = std::nullopt;
    readings.front().throttling = readings.back().throttling = std::nullopt;
    burn_.conditions = conditions_in(readings);
    Device device = tested_.device();
    device.burn = burn_;
    return device;
  }

 private:
  void add(LoadReport report, Step step) {
    burn_.loads.push_back(std::move(report));
    steps_.push_back(std::move(step));
  }

  bool is_covered(const LoadReport& report) const {
    return report.work >= (report.load == "memory" ? static_cast<double>(burn_.memory_bytes) : 1);
  }
  bool has_covered_all() const {
    return std::ranges::all_of(burn_.loads,
                               [&](const LoadReport& report) { return is_covered(report); });
  }

  /// Arithmetic, tensor cores and memory get equal time, and so do the formats within each.
  std::size_t most_neglected() const {
    const auto due = [&](const LoadReport& report) {
      return report.seconds *
             static_cast<double>(std::ranges::count(burn_.loads, report.load, &LoadReport::load));
    };
    return static_cast<std::size_t>(std::ranges::min_element(burn_.loads, {}, due) -
                                    burn_.loads.begin());
  }

  void note(LoadReport& report, const Work& work) const {
    const bool knows_units = tested_.device().kind != "opencl";
    report.seconds += work.seconds;
    report.work += work.amount;
    report.errors += work.log.errors;
    for (const LoggedError& error :
         std::span(work.log.first)
             .first(std::min<std::size_t>(work.log.errors, logged_errors - report.first.size()))) {
      report.first.push_back({knows_units ? std::optional(error.unit) : std::nullopt, error.place,
                              to_hex(u64, error.got), to_hex(u64, error.expected)});
    }
    for (std::uint64_t unit = 0; knows_units && work.log.errors > 0 && unit < logged_units;
         ++unit) {
      if (work.log.by_unit[unit] > 0) {
        auto known = std::ranges::lower_bound(report.by_unit, unit, {}, &UnitErrors::unit);
        known = known != report.by_unit.end() && known->unit == unit
                    ? known
                    : report.by_unit.insert(known, {unit});
        known->errors += work.log.by_unit[unit];
      }
    }
  }

  DeviceUnderTest tested_;
  Burn burn_;
  std::vector<Step> steps_;
};

}  // namespace

Record run(const BurnOptions& options, Context& context) {
  const UsingContext using_context(context);
  Progress& progress = context.progress;
  const ChosenNames parts("--only", options.only, split("arithmetic tensor memory"));
  const Fault fault = fault_named(options.inject);
  if (options.memory_percent > 99) {
    throw Error("--memory takes a percentage of the free memory, from 0 to 99");
  }
  auto platforms = options.targets.empty() ? all_gpus() : device_names(options.targets);
  platforms.resize(std::max<std::size_t>(platforms.size(), 1), "host");
  const auto threads = static_cast<unsigned>(platforms.size());
  Record record{"devices burn", describe_machine(1), options.inject};

  std::vector<std::unique_ptr<StressTest>> tests(threads);
  std::vector<std::string> obstacles(threads);
  run_in_parallel(threads, threads, [&](std::size_t index) {
    try {
      tests[index] = std::make_unique<StressTest>(platforms[index], options, parts, fault);
    } catch (const Error& error) {
      obstacles[index] = error.what();
    }
  });
  constexpr double ticks = 1e9;
  progress.begin("burning", static_cast<std::uint64_t>(
                                ticks * static_cast<double>(std::ranges::count(obstacles, ""))));
  std::vector<std::optional<Device>> burnt(threads);
  run_in_parallel(threads, threads, [&](std::size_t index) {
    if (tests[index]) {
      burnt[index] = tests[index]->run(
          options.seconds.value_or(default_burn_seconds),
          [&](double share) { progress.advance(static_cast<std::uint64_t>(share * ticks)); });
    }
  });
  progress.finish();

  for (std::size_t index = 0; index < threads; ++index) {
    if (burnt[index]) {
      record.devices.push_back(*burnt[index]);
    } else if (!obstacles[index].empty()) {
      record.skipped.push_back({platforms[index], obstacles[index]});
    }
  }
  record.interrupted = interrupted();
  record.not_done = shortfalls_of(record);
  return record;
}

}  // namespace ulpscope::devices
