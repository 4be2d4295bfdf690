#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/page_parts.h"
#include "src/commands/devices/devices_words.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

std::optional<Plot> peak_plot(const Device& device) {
  std::vector<Bar> bars;
  for (const Measurement& one : device.measurements.value_or(std::vector<Measurement>{})) {
    if (one.peak && one.verified && one.rate > 0 && one.rate <= *one.peak && *one.peak < 1e18) {
      bars.push_back(
          {one.test + (one.format ? " " + *one.format : ""), {one.rate, *one.peak - one.rate}});
    }
  }
  return bars.empty() ? std::nullopt
                      : std::optional(share_plot("Share of the peak on " + device.target,
                                                 {"reached", "not reached"}, bars));
}

}  // namespace

Document document_of(const DevicesRecord& record) {
  Document document{"ulpscope " + record.full_command};
  std::vector<Statement> findings;
  std::vector<std::string> names;
  for (const Device& device : record.devices) {
    names.push_back(device.name);
    Section section{device_heading(device)};
    for (const auto& finding : findings_in(device)) {
      findings.push_back({Tone::bad, as_sentence("On " + device.target + ": " + finding)});
    }
    if (auto plot = peak_plot(device)) {
      section.blocks.emplace_back(std::move(*plot));
    }
    for (const auto& part : parts_of(device)) {
      const auto* table = std::get_if<Rows>(&part);
      section.blocks.push_back(table != nullptr
                                   ? Block(sheet_of("", table->alignments, table->rows))
                                   : Block(Statement{Tone::plain, std::get<std::string>(part)}));
    }
    document.sections.push_back(std::move(section));
  }
  const auto shortfalls =
      record.full_command == "devices" ? std::vector<std::string>{} : shortfalls_of(record);
  document.findings.push_back(
      !findings.empty()
          ? Statement{Tone::bad,
                      fmt::format("There {}.", findings.size() == 1
                                                   ? "is 1 finding"
                                                   : "are " + counted(findings.size(), "finding"))}
      : !shortfalls.empty() ? Statement{Tone::bad, "The work is not complete."}
      : record.full_command == "devices"
          ? Statement{Tone::plain,
                      fmt::format("{}: {}.", counted(names.size(), "device"), listed(names))}
          : Statement{Tone::good, fmt::format("On {}, every result that was checked was right.",
                                              listed(names))});
  if (record.injected) {
    document.findings.push_back(
        {Tone::notable, fmt::format("A fault was injected on purpose ({}), so errors are expected.",
                                    *record.injected)});
  }
  add_findings(document, std::move(findings));
  add_circumstances(document, std::vector{Run<DevicesRecord>{"", &record}});
  return document;
}

}  // namespace ulpscope::devices
