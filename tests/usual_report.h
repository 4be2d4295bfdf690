#pragma once

#include <algorithm>

#include "support/text.h"
#include "tests/command_words.h"

// The parts of a report that was printed without --detail.
namespace ulpscope::test {

/// Its first paragraph, on one line. Fails the test if the report does not fit one screen.
inline std::string answer_in(const std::string& report) {
  EXPECT_LE(std::ranges::count(report, '\n'), 40) << report;
  return join(split(report.substr(0, report.find("\n\n")), " \n"), " ");
}

/// The arguments of each command under "What to do next".
inline std::vector<Words> next_commands_in(const std::string& report) {
  std::vector<Words> commands;
  const auto start = std::min(report.find("What to do next"), report.size());
  for (const auto& line : split(report.substr(start), "\n")) {
    if (trim(line).starts_with("$ ")) {
      commands.push_back(arguments_in(std::string(trim(line).substr(2))));
    }
  }
  return commands;
}

}  // namespace ulpscope::test
