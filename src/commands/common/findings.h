#pragma once

#include <string>
#include <vector>

#include "src/commands/common/record.h"

namespace ulpscope {

struct Finding {
  std::string claim;
  std::optional<Witness> witness{};
  std::string evidence{};  // The witness in words.

  std::string sentence() const { return evidence.empty() ? claim : claim + ": " + evidence; }
};

/// What in `result` goes beyond what its target documents or the user tolerates.
std::vector<Finding> witnessed_findings(const Result& result, const Request& request);

/// The same, a sentence each.
std::vector<std::string> findings_in(const Result& result, const Request& request);
std::vector<std::string> sentences_of(const std::vector<Finding>& findings);

struct SharedFinding {
  std::vector<std::string> targets;
  const Result* first;
  Finding finding;
};

/// A finding that several targets share, as a library's fault is, stands once.
std::vector<SharedFinding> grouped_findings(const Record& record);

/// Such as "add f32", or "add f32 up" for a directed rounding.
std::string describe_subject(const std::string& op, const std::string& format,
                             const std::string& rounding);

/// With a study's variant, such as "mma f16 into f32 by wgmma".
std::string describe_subject(const Result& result);
std::string describe_subject(const Change& change);

/// The bound that applied, with its source; empty if there was none.
std::string describe_bound(const Result& result);

/// The target, marked if it is modelled.
std::string label_of(const Result& result);

/// Such as "mul(0x00800000, 0x3f000000) = 0x00000000, not 0x00400000".
std::string witness_in_hex(const Result& result, const Witness& witness);

/// Such as "mul(2^-126, 0.5) = 0, not 2^-127".
std::string witness_in_decimal(const Result& result, const Witness& witness);

std::string describe_unlike_twins(const std::vector<std::string>& twins);

/// Three significant digits, rounded up as the published tables of errors are.
std::string describe_ulps(double ulps);

/// A percentage that shows 0 or 100 only when it is exactly that.
std::string describe_share(std::uint64_t part, std::uint64_t whole);

}  // namespace ulpscope
