#include <algorithm>
#include <chrono>
#include <cmath>

#include "reference/evaluate.h"
#include "reference/measures.h"
#include "src/commands/devices/meter.h"
#include "src/targets/operation_build.h"

namespace ulpscope::devices {
namespace {

/// Spread over [1.25, 3), where none of the functions comes near zero.
std::vector<std::uint32_t> inputs() {
  std::vector<std::uint32_t> all(mode_inputs);
  for (std::size_t index = 0; index < all.size(); ++index) {
    all[index] = std::bit_cast<std::uint32_t>(
        static_cast<float>(1.25 + 1.75 * static_cast<double>(index) / (mode_inputs + 1)));
  }
  return all;
}

/// `results` are for the `inputs`, over and over.
void judge(Measurement& measurement, const Subject& subject, std::span<const std::uint32_t> inputs,
           std::span<const std::uint32_t> results) {
  double worst = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (index < inputs.size()) {
      const Real exact = evaluate(subject, std::array{Bits{inputs[index]}}).exact;
      worst = std::max(worst, ulp_error(f32, results[index], exact));
    }
    measurement.verified = measurement.verified && results[index] == results[index % inputs.size()];
  }
  // No platform documents more than this, even for its fastest mode.
  constexpr double loosest_bound = 1 << 16;
  measurement.max_ulp_error = worst;
  measurement.verified = measurement.verified && worst <= loosest_bound;
}

/// One core's rate in a loop over consecutive inputs.
Measurement on_host(const Meter& meter, Measurement blank, Module& module, const Subject& subject) {
  const auto operands = inputs();
  std::vector<std::uint32_t> results(max_consecutive);
  auto measurement = meter.measure(
      std::move(blank), paced([&](std::uint64_t repeats) {
        const auto began = std::chrono::steady_clock::now();
        for (std::uint64_t repeat = 0; repeat < repeats; ++repeat) {
          module.run_consecutive(kernel_for(subject), operands[repeat * 997 % operands.size()],
                                 results);
        }
        return Work{std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
                    static_cast<double>(repeats * results.size())};
      }));
  Cases cases(f32, 1, operands.size());
  for (std::size_t index = 0; index < operands.size(); ++index) {
    cases.set(index, std::array{Bits{operands[index]}});
  }
  results.resize(operands.size());
  std::ranges::copy(module.run(kernel_for(subject), cases, false).results.bytes(),
                    std::as_writable_bytes(std::span(results)).begin());
  judge(measurement, subject, operands, results);
  return measurement;
}

Measurement on_device(const Meter& meter, Measurement blank, Executable& code,
                      const Subject& subject) {
  DeviceUnderTest& tested = meter.tested;
  const auto operands = inputs();
  const std::size_t groups = std::max<std::size_t>(tested.groups(), mode_inputs / load_threads);
  std::vector<std::uint32_t> results(groups * load_threads);
  const auto out = tested.context().allocate(std::span(results).size_bytes());
  out->write(std::as_bytes(std::span(results)));
  auto measurement =
      meter.measure(std::move(blank), paced([&](std::uint64_t repeats) {
                      return Work{tested.launch("repeated_" + subject.operation->name, groups,
                                                {input_of(operands), argument::resident(*out),
                                                 argument::number(repeats), argument::number(0)},
                                                &code),
                                  static_cast<double>(repeats * results.size())};
                    }));
  out->read(std::as_writable_bytes(std::span(results)));
  judge(measurement, subject, operands, results);
  return measurement;
}

}  // namespace

std::vector<Measurement> measure_mode(const Meter& meter, const std::string& mode) {
  const Device& device = meter.tested.device();
  TargetBuild build(recipe_for(device.target + ":" + mode, {}));
  std::vector<Subject> subjects;
  for (const char* name : {"rcp", "sqrt", "exp", "log", "sin"}) {
    build.add_kernel(kernel_for(subjects.emplace_back(Subject{find_operation(name), &f32})));
  }
  Module* const module = device.kind == "cpu" ? &build.module() : nullptr;
  auto flags = build.description().flags;
  if (device.kind == "cuda") {
    flags = build.recipe().spec.flags_for(Toolchain::nvrtc);
  }
  const auto code = module != nullptr ? nullptr : meter.tested.build("", flags);
  std::vector<Measurement> measurements;
  for (const Subject& subject : subjects) {
    const Measurement blank{subject.operation->name, "f32", mode, "results"};
    measurements.push_back(module ? on_host(meter, blank, *module, subject)
                                  : on_device(meter, blank, *code, subject));
  }
  return measurements;
}

}  // namespace ulpscope::devices
