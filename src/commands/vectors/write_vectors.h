#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "src/commands/common/result.h"
#include "src/output/document.h"
#include "src/output/key_rules.h"
#include "support/context.h"

namespace ulpscope::vectors {

struct Options {
  std::string operation;
  std::string format;    // Empty: as the output's name says, or else f32.
  std::string rounding;  // Empty: as the output's name says, or else nearest.
  std::string target = "reference";
  std::optional<std::string> config;
  std::string output = "-";
  int level = 1;
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> cases;
  unsigned threads = 0;
};

/// What was written. The members are named as their JSON keys.
struct Record {
  static constexpr std::string_view command = "vectors";

  Environment environment;
  std::string file;
  std::string target;
  std::string origin;
  std::string op;
  std::string format;
  std::string rounding;
  int level = 1;
  std::uint64_t cases = 0;
  bool exhaustive = false;
  bool interrupted = false;
  std::vector<std::string> not_done{};  // What was asked for and not done.

  static constexpr std::array key_rules{may_be_missing("not_done")};
};

Document document_of(const Record& record);

/// Writes cases with the target's results. After Ctrl-C a new file holds the whole lines so far,
/// and a file that was there before is left as it was.
Record run(const Options& options, Context& context);

}  // namespace ulpscope::vectors
