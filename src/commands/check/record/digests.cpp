#include "src/commands/check/record/digests.h"

#include <fmt/core.h>

#include "src/commands/common/result_words.h"

namespace ulpscope::check {

Digests digests_of(const Record& record, const std::string& target) {
  Digests digests;
  for (const Result& result : record.results) {
    if (result.target == target && !result.failure && !result.results_digest.empty()) {
      digests[describe_subject(result) + (result.file ? " " + result.file->file : "")] = {
          fmt::format("{} {}", result.inputs_digest, result.cases), result.results_digest,
          result.misrounded, result.max_ulp_error};
    }
  }
  return digests;
}

}  // namespace ulpscope::check
