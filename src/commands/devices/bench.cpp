#include "src/commands/devices/bench.h"

#include <algorithm>

#include "src/commands/devices/inventory.h"
#include "src/commands/devices/loads.h"
#include "src/commands/devices/meter.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/chosen_names.h"
#include "support/context.h"
#include "support/files.h"

namespace ulpscope::devices {
namespace {

constexpr double default_seconds = 0.2;

class Bench {
 public:
  Bench(const std::string& platform, double seconds)
      : tested_(platform), meter_{tested_, seconds}, device_(tested_.device()) {}

  void arithmetic() {
    for (const Format* format : chain_formats(tested_)) {
      add(meter_.measure({"fma", std::string(format->name)},
                         chain_load(tested_, *format, Fault::none)),
          "lanes");
    }
  }

  /// Only NVIDIA's library has the instructions that reach the peak of 9.0 and later. Our own
  /// kernel stands in for a format that it lacks, or where it is missing.
  void tensor() {
    if (tested_.gpu() == nullptr) {
      return;
    }
    const int capability = tested_.gpu()->capability();
    auto formats = capability == 70 ? std::vector{&f16} : tensor_formats(capability);
    formats.insert(formats.begin(), &f32);
    for (const Format* format : formats) {
      try {
        if (*format != i4) {
          measurements_.push_back(measure_product(meter_, *format));
          continue;
        }
      } catch (const Error& error) {
        note(error.what());
      }
      if (*format != f32 && capability >= 75) {
        add(meter_.measure({"mma", std::string(format->name)},
                           tensor_load(tested_, *format, capability, Fault::none)),
            "tensor");
      }
    }
  }

  void memory() {
    // Far more than the last cache holds.
    const std::size_t most = (tested_.gpu() != nullptr ? 4096 : 256) * mebibyte;
    const std::size_t bytes = std::min(most, tested_.free_memory() / 4 / mebibyte * mebibyte);
    PatternedMemory first(tested_, bytes);
    PatternedMemory second(tested_, bytes);
    second.fill();
    const auto measure = [&](const char* test, const Step& step, PatternedMemory& written) {
      add(meter_.measure({.test = test, .counts = "bytes", .peak = device_.memory_bytes_per_second},
                         step),
          written);
    };
    measure("write", [&] { return first.fill(); }, first);
    measure("read", [&] { return first.verify(); }, first);
    measure("copy", [&] { return second.copy_from(first); }, second);
  }

  void transfer() {
    const auto staging = tested_.context().staging();
    if (staging.empty()) {
      return;
    }
    PatternedMemory memory(tested_, staging.size());
    const auto bytes = static_cast<double>(staging.size());
    memory.fill();
    const Measurement down = meter_.measure({.test = "download", .counts = "bytes"}, [&] {
      return Work{memory.buffer().read(staging), bytes};
    });
    const std::vector<std::byte> kept(staging.begin(), staging.end());
    std::ranges::fill(staging, std::byte{0});
    memory.buffer().write(staging);
    std::ranges::copy(kept, staging.begin());
    // The pattern is back only if it survived both ways.
    add(meter_.measure({.test = "upload", .counts = "bytes"},
                       [&] { return Work{memory.buffer().write(staging), bytes}; }),
        memory);
    add(down, memory);
  }

  void modes() {
    const Meter brief{tested_, meter_.seconds / 4};
    for (const auto& mode :
         split(tested_.gpu() != nullptr ? "strict default ftz approx-div fast-math"
                                        : "strict default fast-math")) {
      try {
        std::ranges::move(measure_mode(brief, mode), std::back_inserter(measurements_));
      } catch (const Error& error) {
        note(fmt::format("The {} mode was not measured: {}", mode, error.what()));
      }
    }
  }

  Device result() {
    device_.measurements = measurements_;
    return device_;
  }

 private:
  void add(Measurement measurement, std::string_view unit) {
    meter_.add_peak(measurement, unit);
    measurements_.push_back(std::move(measurement));
  }

  void add(Measurement measurement, PatternedMemory& written) {
    measurement.verified = measurement.verified && written.verify().log.errors == 0;
    measurements_.push_back(std::move(measurement));
  }

  void note(const std::string& text) { add_once(device_.notes, text + "."); }

  DeviceUnderTest tested_;
  Meter meter_;
  Device device_;
  std::vector<Measurement> measurements_;
};

constexpr std::array<std::pair<const char*, void (Bench::*)()>, 5> all_parts{
    {{"arithmetic", &Bench::arithmetic},
     {"tensor", &Bench::tensor},
     {"memory", &Bench::memory},
     {"transfer", &Bench::transfer},
     {"modes", &Bench::modes}}};

}  // namespace

Record run(const BenchOptions& options, Context& context) {
  const UsingContext using_context(context);
  Progress& progress = context.progress;
  const ChosenNames parts("--only", options.only, split("arithmetic tensor memory transfer modes"));
  auto platforms = options.targets.empty() ? all_gpus() : device_names(options.targets);
  if (options.targets.empty()) {
    platforms.insert(platforms.begin(), "host");
  }
  Record record{"devices bench", describe_machine(1)};
  progress.begin("measuring", platforms.size() * all_parts.size());
  for (auto platform = platforms.begin(); platform != platforms.end() && !interrupted();
       ++platform) {
    std::optional<Bench> bench;
    try {
      bench.emplace(*platform, options.seconds.value_or(default_seconds));
      for (const auto& [name, measure] : all_parts) {
        if (parts.has(name)) {
          ((*bench).*measure)();
        }
        progress.advance();
      }
    } catch (const Error& error) {
      record.skipped.push_back({*platform, error.what()});
    } catch (const Interrupted&) {
      // What was measured stands.
    }
    if (bench) {
      record.devices.push_back(bench->result());
    }
  }
  progress.finish();
  record.interrupted = interrupted();
  record.not_done = shortfalls_of(record);
  return record;
}

}  // namespace ulpscope::devices
