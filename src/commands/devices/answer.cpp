#include "src/commands/devices/answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/replay.h"
#include "src/commands/devices/device_blocks.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

std::vector<std::string> faulty_targets(const Record& record) {
  std::vector<std::string> targets;
  for (const Device& device : record.devices) {
    if (!findings_in(device).empty()) {
      targets.push_back(device.target);
    }
  }
  return targets;
}

bool has_compiler(const Record& record, const char* target) {
  return record.environment.compiler_for(target) != nullptr;
}

bool is_absent_card(const Record& record) {
  return record.devices.size() == 1 && record.devices.front().origin == "modelled";
}

std::string card_sentences(const Device& card) {
  const auto peak = std::ranges::find_if(
      card.peaks, [](const Peak& one) { return one.unit == "lanes" && one.format == "f32"; });
  if (peak == card.peaks.end()) {
    return fmt::format("The peak rates of {} are not known.", card.target);
  }
  return fmt::format(
      "An {} card with {} at {:g} MHz has a peak of {} in f32 (float). That comes from published "
      "rates, and was not measured.",
      card.target, counted(card.compute_units, "streaming multiprocessor"), card.mhz,
      operations(peak->dense_tera_ops * 1e12, peak->format));
}

/// Such as "2 NVIDIA GPUs (-t cuda and cuda1)". Empty if there is no device of that kind.
std::string family_phrase(const Record& record, const char* kind, const char* noun) {
  std::vector<std::string> targets;
  for (const Device& device : record.devices) {
    if (device.kind == kind) {
      targets.push_back(device.target);
    }
  }
  return targets.empty()
             ? ""
             : fmt::format("{} (-t {})", counted(targets.size(), noun), listed(targets, 3));
}

std::string inventory_sentences(const Record& record) {
  const auto gpus = family_phrase(record, "cuda", "NVIDIA GPU");
  std::vector<std::string> found{"its CPU (-t host)", gpus,
                                 family_phrase(record, "opencl", "OpenCL device")};
  std::erase(found, "");
  auto text = fmt::format("On this machine ulpscope finds {}{}.", listed(found),
                          gpus.empty() ? ", but no NVIDIA GPU that it can use" : "");
  if (!has_compiler(record, "host")) {
    text += " It needs a C++ compiler to test the CPU, and found none.";
  }
  if (gpus.empty() && has_compiler(record, "cuda")) {
    text +=
        " NVIDIA's compiler is here, so it can run models of GPUs, such as -t sm_90 for an H100.";
  } else if (!gpus.empty() && !has_compiler(record, "cuda")) {
    text += " It needs NVIDIA's compiler NVRTC to test a GPU, and did not find it.";
  }
  return text;
}

/// Such as "host reaches 61% to 98% of its peak rates". Empty if no test has a known peak.
std::string peak_clause(const Device& device) {
  std::vector<double> shares;
  for (const Measurement& one : device.measurements.value_or(std::vector<Measurement>{})) {
    if (one.peak > 0 && one.verified) {
      shares.push_back(100 * one.rate / *one.peak);
    }
  }
  if (shares.empty()) {
    return "";
  }
  std::vector<std::string> ends;
  add_once(ends, fmt::format("{:.0f}%", std::ranges::min(shares)));
  add_once(ends, fmt::format("{:.0f}%", std::ranges::max(shares)));
  return fmt::format("{} reaches {} of its peak speed", device.target, join(ends, " to "));
}

std::string bench_sentences(const Record& record) {
  std::vector<std::string> clauses(record.devices.size());
  std::ranges::transform(record.devices, clauses.begin(), peak_clause);
  std::erase(clauses, "");
  return "Every result that was timed passed its check. " +
         (clauses.empty()
              ? "No peak speed is known for these tests."
              : fmt::format("In the tests that have a known peak, {}.", listed(clauses)));
}

std::string burn_sentence(const Record& record) {
  std::vector<std::string> targets;
  double seconds = record.devices.front().burn.value_or(Burn{}).seconds;
  for (const Device& device : record.devices) {
    targets.push_back(device.target);
    seconds = std::min(seconds, device.burn.value_or(Burn{}).seconds);
  }
  return fmt::format(
      "No errors: in {:.1f} seconds under load, every result on {} was right to the last bit.",
      seconds, listed(targets));
}

std::string fault_sentences(const Record& record, const std::vector<std::string>& faulty) {
  if (record.full_command == Record::command) {
    return fmt::format("{} In tests, {} did not do all that it claims to.",
                       inventory_sentences(record), listed(faulty));
  }
  return record.full_command == "devices bench"
             ? fmt::format("Some results on {} were wrong, so do not trust its speeds.",
                           listed(faulty))
             : fmt::format("FAULTY: {} did not compute correctly under load.", listed(faulty));
}

}  // namespace

Statement answer_to(const Record& record) {
  Statement answer{Tone::good, ""};
  if (const auto faulty = faulty_targets(record); !faulty.empty()) {
    answer = {Tone::bad, fault_sentences(record, faulty)};
  } else if (record.full_command == Record::command) {
    answer = {Tone::plain, is_absent_card(record) ? card_sentences(record.devices.front())
                                                  : inventory_sentences(record)};
  } else if (record.devices.empty() || !shortfalls_of(record).empty()) {
    answer = {Tone::bad, "The work is not complete, so this is not a pass."};
  } else {
    answer.text =
        record.full_command == "devices burn" ? burn_sentence(record) : bench_sentences(record);
  }
  if (record.injected) {
    answer.text +=
        fmt::format(" A fault was injected on purpose (--inject {}), so errors are expected.",
                    *record.injected);
  }
  return answer;
}

Blocks next_steps_after(const Record& record) {
  if (record.full_command == Record::command) {
    if (is_absent_card(record) || !has_compiler(record, "host")) {
      return {};
    }
    return {next_step("To see whether this machine follows IEEE 754:", "ulpscope check")};
  }
  const auto faulty = faulty_targets(record);
  if (faulty.empty() || record.injected) {
    return {};
  }
  return {next_step("To see whether the errors come back with that device alone under load:",
                    command_text({"devices", "burn", "-t", faulty.front()}))};
}

}  // namespace ulpscope::devices
