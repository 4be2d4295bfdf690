#include "src/commands/check/record/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/commands/common/result_words.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

std::string in_both_spellings(const Result& result, const Witness& witness) {
  return fmt::format("{}{}; that is {}",
                     witness.line ? fmt::format("line {}: ", *witness.line) : "",
                     witness_in_hex(result, witness), witness_in_decimal(result, witness));
}

std::string what_is_wrong(const Result& result, const Deviation& deviation,
                          const Variant& variant) {
  if (result.study && result.study->tensor && result.study->tensor->model) {
    return fmt::format("unlike the {} model", *result.study->tensor->model);
  }
  if (result.bound &&
      (!variant.source.empty() || (result.study && deviation.kind == "unexplained"))) {
    return "beyond the bound of " + describe_bound(result);
  }
  const auto* facts = find_cause(variant.name);
  return "because " + std::string(facts != nullptr ? facts->description : variant.name);
}

}  // namespace

std::string describe_mismatch(const FileMatch& match) {
  std::vector<std::string> parts;
  if (const auto count = match.file_mismatches.value_or(0); count > 0) {
    parts.push_back(counted(count, "result"));
    if (match.file_errors) {
      parts.back() +=
          fmt::format(" ({} of them wrong in the file)", with_commas(*match.file_errors));
    }
  }
  if (const auto count = match.file_flag_mismatches.value_or(0); count > 0) {
    parts.push_back("the exception flags of " + counted(count, "case"));
  }
  return parts.empty() ? "" : fmt::format("differs from {} in {}", match.file, listed(parts));
}

std::vector<Finding> witnessed_findings(const Result& result, const Request& request) {
  std::vector<Finding> findings;
  const auto add = [&](const Witness& witness, const std::string& claim) {
    findings.push_back({claim, witness, in_both_spellings(result, witness)});
  };
  if (result.failure) {
    findings.push_back({*result.failure});
  }
  if (result.differs_from_twins) {
    findings.push_back({describe_unlike_twins(*result.differs_from_twins)});
  }
  if (result.file && result.file->file_witness && !describe_mismatch(*result.file).empty()) {
    add(*result.file->file_witness, describe_mismatch(*result.file));
  }
  for (const auto& deviation : result.deviations) {
    for (const auto& variant : deviation.variants) {
      if (variant.undocumented > 0) {
        add(variant.witness,
            fmt::format("wrong in {} of {}, {} ({})", with_commas(variant.undocumented),
                        counted(result.cases, result.file || result.study ? "case" : "hard case"),
                        what_is_wrong(result, deviation, variant), deviation.kind));
      }
    }
  }
  if (request.max_ulp && result.max_ulp_error > *request.max_ulp && result.worst) {
    add(*result.worst, fmt::format("an error of {} ULP exceeds --max-ulp {}",
                                   describe_ulps(result.max_ulp_error), *request.max_ulp));
  }
  return findings;
}

std::vector<std::string> findings_in(const Result& result, const Request& request) {
  return sentences_of(witnessed_findings(result, request));
}

std::vector<SharedFinding> grouped_findings(const Record& record) {
  std::vector<SharedFinding> groups;
  std::map<std::string, std::size_t> places;
  for (const auto& result : record.results) {
    for (const auto& finding : witnessed_findings(result, record.request)) {
      const auto [place, is_new] =
          places.emplace(describe_subject(result) + finding.sentence(), groups.size());
      if (is_new) {
        groups.push_back({{}, &result, finding});
      }
      groups[place->second].targets.push_back(label_of(result));
    }
  }
  return groups;
}

bool has_finding(const Record& record) {
  if (record.baseline) {
    return !record.baseline->changes.empty();
  }
  return std::ranges::any_of(record.results, [&](const Result& result) {
    return !findings_in(result, record.request).empty();
  });
}

}  // namespace ulpscope::check
