#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/commands/check/record/record.h"
#include "support/context.h"

namespace ulpscope::check {

struct Options {
  Request request;  // Its level is overridden by `level`.
  std::optional<int> level;
  std::optional<std::uint64_t> seed;
  std::string baseline;  // A record's path. It supplies whatever is not given here.
  unsigned threads = 0;
};

inline constexpr std::uint64_t default_seed = 1;

/// What was asked for and not done.
std::vector<std::string> shortfalls_of(const Record& record, const std::optional<Record>& baseline);

/// Throws `Error` for bad input, before anything runs.
Record run(const Options& options, Context& context);

}  // namespace ulpscope::check
