#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/commands/common/study.h"
#include "src/judge/witness.h"
#include "src/output/json.h"
#include "src/output/key_rules.h"
#include "src/output/skipped.h"
#include "src/targets/environment_record.h"

// How one operation did on one target, as check, sweep and atlas record it. The members are named
// as their JSON keys, which docs/record.md describes. Values under test are hex strings.
namespace ulpscope {

struct Variant {
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t undocumented = 0;
  std::string source;
  Witness witness;
};

struct Deviation {
  std::string kind;
  std::uint64_t count = 0;
  bool documented = true;
  // These three are the leading variant's: the first undocumented one, or else the first.
  std::string standard;
  std::string clause;
  Witness witness;
  std::vector<Variant> variants;
};

struct FileMatch {
  std::string file;
  std::optional<std::uint64_t> file_mismatches;  // Absent if the file states no results.
  std::optional<std::uint64_t> file_errors;
  std::optional<std::uint64_t> file_flag_mismatches;
  std::optional<Witness> file_witness;
  std::optional<std::uint64_t> file_not_compared{};
};

/// A real GPU's results beside those of its capability's model.
struct ModelMatch {
  std::string platform;
  std::uint64_t cases = 0;
  std::uint64_t differing = 0;
  std::optional<Witness> witness;  // `got` is the GPU's, `expected` the model's.
};

struct Result {
  std::string target;
  std::string origin;
  std::string op;
  std::string family;
  std::string format;
  std::string result_format;
  std::string rounding;
  std::uint64_t cases = 0;
  bool exhaustive = false;
  std::uint64_t misrounded = 0;
  double max_ulp_error = 0;
  double max_ulp_distance = 0;  // A whole number, though in binary128 not always below 2^64.
  std::optional<Witness> worst;
  std::optional<std::string> bound;
  std::vector<Deviation> deviations;
  std::string inputs_digest;
  std::string results_digest;
  std::optional<std::string> failure;
  std::optional<FileMatch> file;
  std::optional<Study> study;
  std::optional<std::vector<std::string>> differs_from_twins{};
  std::optional<std::uint64_t> uncertain{};
  std::optional<ModelMatch> model_match{};
  std::optional<std::string> bound_source{};

  static constexpr std::array key_rules{whole_number("max_ulp_distance"), flattened("file"),
                                        flattened("study")};
};

}  // namespace ulpscope
