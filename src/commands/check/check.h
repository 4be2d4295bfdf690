#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/commands/check/record/record.h"
#include "support/progress.h"

namespace ulpscope::check {

struct CheckOptions {
  Request request;  // Its level is overridden by `level`.
  std::optional<int> level;
  std::optional<std::uint64_t> seed;
  std::string baseline;  // A record's path. It supplies whatever is not given here.
  unsigned threads = 0;
};

struct CheckOutcome {
  Record record;
  std::vector<std::string> shortfalls;  // What was asked for and not done.
};

inline constexpr std::uint64_t default_seed = 1;

/// What was asked for and not done.
std::vector<std::string> shortfalls_of(const Record& record, const std::optional<Record>& baseline);

/// Throws `Error` for bad input, before anything runs.
CheckOutcome run_check(const CheckOptions& options, Progress& progress);

}  // namespace ulpscope::check
