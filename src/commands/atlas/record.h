#pragma once

#include "src/commands/check/record/capability_grid.h"
#include "src/commands/common/baseline.h"
#include "src/commands/common/findings.h"
#include "src/commands/common/result_words.h"
#include "src/output/document.h"
#include "src/output/key_rules.h"

// Everything that a run of atlas reports. docs/atlas.md describes its JSON.
namespace ulpscope::atlas {

namespace atlas_part {
inline constexpr const char* operations = "operations";
inline constexpr const char* tensor_cores = "tensor-cores";
inline constexpr const char* sweeps = "sweeps";
inline constexpr const char* divisions = "divisions";
inline constexpr const char* searches = "searches";
inline constexpr const char* capabilities = "capabilities";
}  // namespace atlas_part

struct AtlasProbe {
  std::string name;
  std::string finding;
};

/// What an atlas keeps of a result of check or sweep. Of `Result`, that is the subject, the
/// measures, the worst case, the bound and the digests; a sweep's `results_digest` is its bit sum.
struct AtlasResult : Result {
  std::string part;
  std::optional<std::string> variant{};
  std::vector<std::string> kinds{};
  std::optional<std::string> verdict{};  // On `bound`.
  std::optional<std::vector<AtlasProbe>> probes{};
  std::optional<std::uint64_t> model_mismatches{};
  std::optional<std::vector<Finding>> findings{};
};

/// An empty list means the default.
struct Request {
  std::string platform = "cuda";
  std::vector<std::string> parts;
  std::vector<std::string> modes;
  std::vector<std::string> ops;
  std::optional<double> seconds;
  std::optional<std::string> config{};
};

struct Record {
  static constexpr std::string_view command = "atlas";

  Environment environment;
  Request request;
  bool interrupted = false;
  std::vector<AtlasResult> results{};
  std::optional<check::CapabilityGrid> capabilities{};
  std::vector<Skipped> skipped{};
  std::optional<BaselineComparison> baseline{};
  std::vector<std::string> not_done{};  // What was asked for and not done.

  static constexpr std::array key_rules{may_be_missing("not_done")};
};

/// "default" for a bare platform.
std::string mode_of(const AtlasResult& result);

/// Such as "add f32 up", or "mma f16 into f32 by wgmma".
std::string describe_subject(const AtlasResult& result);

/// Tells a result from the others of its target and subject, such as "at all inputs".
std::optional<std::string> variant_of(const AtlasResult& result);

/// The subject with that variant.
std::string describe_trial(const AtlasResult& result);

bool has_finding(const Record& record);

Document document_of(const Record& record);
std::string record_as_csv(const Record& record);
std::string record_as_junit(const Record& record);

}  // namespace ulpscope::atlas
