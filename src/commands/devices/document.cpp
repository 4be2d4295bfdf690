#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/circumstances.h"
#include "src/commands/devices/answer.h"
#include "src/commands/devices/device_blocks.h"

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

Section device_section(const Device& device, bool is_alone) {
  Section section{device.target + ": " + device.name, blocks_of(device, is_alone)};
  if (device.origin == "modelled") {
    section.title += " that is not here (from published rates, not measured)";
  }
  return section;
}

Section rate_picture(const Record& record) {
  auto picture = deferred("", Shown::page_only, [&record] {
    std::vector<Block> plots;
    for (const Device& device : record.devices) {
      std::ranges::move(peak_plot(device), std::back_inserter(plots));
    }
    return plots;
  });
  picture.is_picture = true;
  return picture;
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope " + record.full_command};
  document.verdict = {answer_to(record)};
  document.sections = {rate_picture(record)};
  std::vector<Statement> faults;
  for (const Device& device : record.devices) {
    document.sections.push_back(device_section(device, record.devices.size() == 1));
    for (const auto& finding : findings_in(device)) {
      faults.push_back({Tone::bad, fmt::format("On {}: {}.", device.target, finding)});
    }
  }
  document.findings = {with_list({Tone::plain, ""}, std::move(faults), 4)};
  document.next_steps = next_steps_after(record);
  if (record.devices.size() > 1) {
    document.next_steps.emplace_back(
        Section{"", {next_step("For more on each device, add --detail.")}, Shown::brief});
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
