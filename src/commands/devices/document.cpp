#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/circumstances.h"
#include "src/commands/devices/device_blocks.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

std::vector<Block> peak_plot(const Device& device) {
  std::vector<Bar> bars;
  for (const Measurement& one : device.measurements.value_or(std::vector<Measurement>{})) {
    if (one.peak && one.verified && one.rate > 0 && one.rate <= *one.peak && *one.peak < 1e18) {
      bars.push_back(
          {one.test + (one.format ? " " + *one.format : ""), {one.rate, *one.peak - one.rate}});
    }
  }
  if (bars.empty()) {
    return {};
  }
  return {share_plot("Share of the peak on " + device.target, {"reached", "not reached"}, bars)};
}

Section device_section(const Device& device) {
  Section section{device.target + ": " + device.name, blocks_of(device)};
  if (device.origin == "modelled") {
    section.title += " that is not here (from published rates, not measured)";
  }
  section.blocks.insert(section.blocks.begin(),
                        deferred("", Shown::page_only, [&device] { return peak_plot(device); }));
  return section;
}

/// For a record that has no finding.
Statement verdict_without_findings(const Record& record) {
  if (record.full_command == Record::command) {
    std::vector<std::string> names;
    for (const Device& device : record.devices) {
      names.push_back(device.name);
    }
    return {Tone::plain,
            fmt::format("{}: {}.", counted(names.size(), "device"), listed(names)),
            {},
            {},
            Shown::page_only};
  }
  if (!shortfalls_of(record).empty()) {
    return {Tone::bad, "The work is not complete."};
  }
  return {Tone::good, record.full_command == "devices burn"
                          ? "No errors: every result had its known bits."
                          : "All results were verified. Peaks are dense, and at the clock shown."};
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope " + record.full_command};
  for (const Device& device : record.devices) {
    document.sections.push_back(device_section(device));
    for (const auto& finding : findings_in(device)) {
      document.verdict.push_back(
          {Tone::bad,
           fmt::format("{}: {}: {}", device.burn ? "FAULTY" : "Finding", device.target, finding)});
    }
  }
  if (document.verdict.empty()) {
    document.verdict.push_back(verdict_without_findings(record));
  }
  if (record.injected) {
    document.findings.push_back(
        {Tone::notable,
         fmt::format("A fault was injected on purpose (--inject {}), so errors are expected.",
                     *record.injected)});
  }
  FactList compilers{};
  for (const Compiler& compiler : record.environment.compilers) {
    compilers.facts.emplace_back(compiler.target, compiler.version);
  }
  document.sections.push_back({"Compilers", {compilers}});
  add_circumstances(document, std::vector{Run<Record>{"", &record}});
  return document;
}

}  // namespace ulpscope::devices
