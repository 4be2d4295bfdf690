#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/skipped_lines.h"
#include "src/commands/devices/devices_words.h"
#include "src/output/layout.h"

namespace ulpscope::devices {
namespace {

std::string text_of(const std::string& paragraph) { return wrapped(paragraph, "  ", "    "); }

std::string text_of(const Rows& rows) {
  Table table(rows.alignments, rows.alignments.find('>') == std::string::npos ? 3 : 2);
  for (auto row : rows.rows) {
    row.front().insert(0, "  ");
    table.add(row);
  }
  return table.text();
}

std::string describe(const Device& device) {
  auto text = device_heading(device) + "\n";
  for (const auto& part : parts_of(device)) {
    text += std::visit([](const auto& one) { return text_of(one); }, part);
  }
  return text;
}

}  // namespace

std::string record_as_text(const DevicesRecord& record, bool /*detail*/) {
  std::string text;
  std::string findings;
  for (const Device& device : record.devices) {
    text += describe(device) + "\n";
    for (const auto& finding : findings_in(device)) {
      findings += wrapped(
          fmt::format("{}: {}: {}", device.burn ? "FAULTY" : "Finding", device.target, finding));
    }
  }
  if (!record.environment.compilers.empty()) {
    Table table("<<");
    table.add({"Compilers:"});
    std::ranges::for_each(record.environment.compilers, [&](const Compiler& tool) {
      table.add({"  " + tool.target, tool.version});
    });
    text += table.text();
  }
  if (record.injected) {
    text += fmt::format("A fault was injected on purpose (--inject {}), so errors are expected.\n",
                        *record.injected);
  }
  if (record.full_command != "devices" && findings.empty() && shortfalls_of(record).empty()) {
    text += record.full_command == "devices burn"
                ? "No errors: every result had its known bits.\n"
                : "All results were verified. Peaks are dense, and at the clock shown.\n";
  }
  return text + findings + (record.full_command == "devices" ? skipped_lines(record.skipped) : "");
}

}  // namespace ulpscope::devices
