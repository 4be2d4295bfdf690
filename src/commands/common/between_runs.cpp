#include "src/commands/common/between_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/output/label.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string mode_of(const Compiler& compiler) {
  const auto colon = compiler.target.find(':');
  return colon == std::string::npos ? "default"
                                    : lower_case(trim(compiler.target.substr(colon + 1)));
}

/// Two host compilers in one run stand beside their namesakes in another, if those are there.
const Compiler* counterpart_in(const Environment& environment, const Compiler& of) {
  const Compiler* found = nullptr;
  for (const Compiler& compiler : environment.compilers) {
    if (mode_of(compiler) == mode_of(of) && compiler.capability.empty() == of.capability.empty() &&
        (found == nullptr || compiler.target == of.target)) {
      found = &compiler;
    }
  }
  return found;
}

RunComparison compare_pair(const RunDigests& earlier, const Compiler& first,
                           const RunDigests& later, const Compiler& second) {
  RunComparison comparison{earlier.name, first, later.name, second};
  const auto known = earlier.digests_of(first.target);
  for (const auto& [subject, now] : later.digests_of(second.target)) {
    const auto before = known.find(subject);
    if (before != known.end() && before->second.inputs == now.inputs) {
      ++comparison.compared;
      if (before->second.results != now.results) {
        comparison.differences.push_back({subject, before->second.misrounded, now.misrounded,
                                          before->second.max_ulp_error, now.max_ulp_error});
      }
    }
  }
  return comparison;
}

std::string describe(const Compiler& compiler, const std::string& run) {
  return target_label(compiler.target, compiler.origin, run);
}

std::string from_to(const std::string& first, const std::string& second) {
  return first == second ? first : first + " / " + second;
}

Statement outcome_of_comparing(std::uint64_t compared, std::uint64_t differing,
                               const std::vector<std::string>& subjects) {
  if (compared == 0) {
    return {Tone::quiet,
            "The runs share no result with the same mode and inputs, so their bits could not be "
            "compared."};
  }
  if (differing == 0) {
    return {Tone::good, fmt::format("Given the same mode and inputs, the runs agree in {}.",
                                    compared == 1 ? "their 1 shared result"
                                                  : "all " + counted(compared, "shared result"))};
  }
  return {
      Tone::notable,
      fmt::format("Given the same mode and inputs, the runs differ in {} of {}: {}.",
                  with_commas(differing), counted(compared, "shared result"), listed(subjects, 8))};
}

}  // namespace

std::vector<RunComparison> compare_runs(const std::vector<RunDigests>& runs) {
  std::vector<RunComparison> comparisons;
  for (auto later = runs.begin(); later != runs.end(); ++later) {
    for (const Compiler& second : later->environment->compilers) {
      std::optional<RunComparison> best;
      for (auto earlier = runs.begin(); earlier != later; ++earlier) {
        if (const Compiler* first = counterpart_in(*earlier->environment, second)) {
          auto comparison = compare_pair(*earlier, *first, *later, second);
          best = best && best->compared >= comparison.compared ? best : std::move(comparison);
        }
      }
      if (best) {
        comparisons.push_back(std::move(*best));
      }
    }
  }
  return comparisons;
}

void add_comparisons(Document& document, const std::vector<RunComparison>& comparisons,
                     const std::string& evidence) {
  Sheet summary{
      "",
      "<<<<>>",
      {"First", "Second", "Compute capability", "Toolkit or compiler", "Compared", "Differ"}};
  summary.note =
      "A target stands beside the one of an earlier run that has its mode and shares most with it. "
      "Results count only "
      "where the inputs were the same. " +
      evidence;
  Sheet details{"", "<>>", {"Operation", "Misrounded, first / second", "Max ULP, first / second"}};
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  std::vector<std::string> subjects;
  for (const auto& [first_run, first, second_run, second, count, differences] : comparisons) {
    compared += count;
    differing += differences.size();
    summary.rows.push_back(
        {describe(first, first_run), describe(second, second_run),
         first.capability.empty() ? "CPU" : from_to(first.capability, second.capability),
         from_to(first.version, second.version), with_commas(count),
         Cell(count == 0 ? "-" : with_commas(differences.size()),
              differences.empty() ? Tone::plain : Tone::notable)});
    for (const auto& one : differences) {
      details.head(describe(first, first_run) + " and " + describe(second, second_run));
      details.rows.push_back(
          {one.subject,
           with_commas(one.first_misrounded) + " / " + with_commas(one.second_misrounded),
           describe_ulps(one.first_max_ulp_error) + " / " +
               describe_ulps(one.second_max_ulp_error)});
      add_once(subjects, one.subject);
    }
  }
  document.verdict.insert(document.verdict.begin(),
                          outcome_of_comparing(compared, differing, subjects));
  if (!summary.rows.empty()) {
    document.sections.push_back({"From run to run", {summary}});
  }
  if (!details.rows.empty()) {
    document.sections.push_back({"What differs from run to run",
                                 {details},
                                 details.rows.size() > 40 ? Shown::on_request : Shown::open});
  }
}

}  // namespace ulpscope
