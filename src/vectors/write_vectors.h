#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/progress.h"

namespace ulpscope {

struct VectorsOptions {
  std::string operation;
  std::string format;    // Empty: as the output's name says, or else f32.
  std::string rounding;  // Empty: as the output's name says, or else nearest.
  std::string target = "reference";
  std::string output = "-";
  int level = 1;
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> count;
  unsigned threads = 0;
};

struct VectorsSummary {
  std::string op;
  std::string format;
  std::string rounding;
  std::string origin;
  std::uint64_t cases = 0;
  bool exhaustive = false;
  bool interrupted = false;
};

/// Writes cases with the target's results. After Ctrl-C a new file holds the whole lines so far,
/// and a file that was there before is left as it was.
VectorsSummary write_vectors(const VectorsOptions& options, Progress& progress);

std::string summary_as_json(const VectorsOptions& options, const VectorsSummary& summary);

}  // namespace ulpscope
