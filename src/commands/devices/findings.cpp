#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "src/commands/common/skipped.h"
#include "src/commands/devices/record.h"
#include "src/output/junit_suite.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

std::string describe_errors(const Device& device, const LoadReport& report) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> units;
  for (const auto& [unit, errors] :
       std::span(report.by_unit).first(std::min(most_named, report.by_unit.size()))) {
    units.push_back(
        fmt::format("{} {} ({})", device.kind == "cpu" ? "CPU" : "SM", unit, with_commas(errors)));
  }
  if (report.by_unit.size() > most_named) {
    units.push_back(fmt::format("{} more", report.by_unit.size() - most_named));
  }
  const bool is_memory = report.load == "memory";
  auto text = fmt::format("{} in {}{}", counted(report.errors, "error"),
                          report.format ? *report.format + " " : "",
                          report.load == "tensor" ? "tensor cores" : report.load);
  text += units.empty() ? "" : (is_memory ? ", read by " : ", on ") + join(units, ", ");
  if (!report.first.empty()) {
    const WrongResult& first = report.first.front();
    text += fmt::format(
        "; {} is {}, not {}",
        is_memory ? fmt::format("the word at offset {:#x}", first.place) : "the first checksum",
        first.got, first.expected);
  }
  return text;
}

bool did_work(const Device& device) {
  return device.burn ? std::ranges::any_of(device.burn->loads,
                                           [](const LoadReport& report) { return report.work > 0; })
                     : !device.measurements || !device.measurements->empty();
}

}  // namespace

std::uint64_t Burn::errors() const {
  std::uint64_t sum = (failure ? 1 : 0) + conditions.ecc_uncorrected.value_or(0);
  for (const LoadReport& report : loads) {
    sum += report.errors;
  }
  return sum;
}

std::vector<std::string> findings_in(const Device& device) {
  std::vector<std::string> findings;
  for (const Claim& claim : device.claims.value_or(std::vector<Claim>{})) {
    if (claim.is_broken()) {
      const auto& witness = claim.witness;
      findings.push_back(fmt::format(
          "it claims {} in {}, but {}", claim.claim, claim.format,
          witness ? fmt::format("{}({}) = {}, not {}", claim.op.value_or(""),
                                join(witness->inputs, ", "), witness->got, witness->expected)
                  : "the kernels do not build"));
    }
  }
  for (const Measurement& one : device.measurements.value_or(std::vector<Measurement>{})) {
    if (!one.verified) {
      findings.push_back(
          join(split(fmt::format("{} {} {} gave wrong results", one.mode.value_or(""),
                                 one.format.value_or(""), one.test)),
               " "));
    }
  }
  if (const auto& burn = device.burn) {
    for (const LoadReport& report : burn->loads) {
      if (report.errors > 0) {
        findings.push_back(describe_errors(device, report));
      }
    }
    if (const auto count = burn->conditions.ecc_uncorrected.value_or(0); count > 0) {
      findings.push_back(counted(count, "uncorrected ECC error"));
    }
    if (burn->failure) {
      findings.push_back("it failed under load: " + *burn->failure);
    }
  }
  return findings;
}

bool has_finding(const Record& record) {
  return std::ranges::any_of(record.devices,
                             [](const Device& device) { return !findings_in(device).empty(); });
}

std::vector<std::string> shortfalls_of(const Record& record) {
  auto shortfalls = shortfalls_of(record.skipped);
  // A CPU has no tensor cores to measure, which is no shortfall beside a GPU that has.
  const bool is_enough =
      record.full_command == "devices bench" && std::ranges::any_of(record.devices, did_work);
  for (const Device& device : record.devices) {
    if (!is_enough && !did_work(device)) {
      shortfalls.push_back("no work was done on " + device.target);
    }
  }
  if (record.interrupted) {
    shortfalls.emplace_back("interrupted");
  }
  return shortfalls;
}

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  for (const Device& device : record.devices) {
    const auto findings = findings_in(device);
    const bool was_idle = findings.empty() && !did_work(device);
    suite.add(device.target, device.name, was_idle ? "error" : "failure",
              was_idle ? std::vector<std::string>{"no work was done"} : findings);
  }
  suite.add_shortfalls(record.skipped, record.full_command != "devices", record.interrupted);
  return suite.text(record.full_command);
}

}  // namespace ulpscope::devices
