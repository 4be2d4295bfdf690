#include "src/commands/check/summarise.h"

#include <algorithm>

#include "src/commands/common/from_tally.h"
#include "src/targets/environment.h"

namespace ulpscope::check {
namespace {

FileMatch file_match(const Job& job, const FileTally& tally) {
  FileMatch match{job.file_name, {}, {}, {}, {}};
  if (!job.file->has_results()) {
    return match;
  }
  match.file_mismatches = tally.mismatches;
  match.file_errors = tally.wrong_in_file;
  if (tally.not_compared > 0) {
    match.file_not_compared = tally.not_compared;
  }
  if (tally.flags_compared > 0) {
    match.file_flag_mismatches = tally.flag_mismatches;
  }
  if (const auto& example = tally.first.example()) {
    match.file_witness = witness_of(job.subject, *example, tally.mismatches == 0);
    match.file_witness->line = job.file->statement(example->index).line;
  }
  return match;
}

Agreement agreement_of(const Result& second, const std::string& first, const Subject& subject,
                       const AgreementTally& tally) {
  const auto& example = tally.witness.example();
  return {first,
          second.target,
          second.op,
          second.family,
          second.format,
          second.rounding,
          tally.cases,
          tally.identical,
          tally.equal_in_value,
          tally.first_nearer,
          tally.second_nearer,
          tally.neither_nearer,
          example ? std::optional(witness_of(subject, *example)) : std::nullopt};
}

}  // namespace

void summarise(const Trial& trial, const std::vector<Job>& jobs,
               const std::vector<BuiltTarget>& targets, Record& record) {
  const auto partner_of = partners(targets);
  for (std::size_t target = 0; target < targets.size(); ++target) {
    const OperationBuild& runner = *targets[target].runner;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const auto& [exhaustive, planned_cases, by_target] = trial.jobs[job];
      const Outcome* outcome = by_target[target].get();
      if (outcome == nullptr) {
        continue;
      }
      auto result = result_of(jobs[job].subject, outcome->tally, runner.documentation());
      result.target = runner.name();
      result.origin = name_of(runner.description().origin);
      result.exhaustive = exhaustive && result.cases == planned_cases;
      result.inputs_digest = digest_text(outcome->inputs_digest);
      result.results_digest = digest_text(outcome->results_digest);
      if (!outcome->failure.empty()) {
        result.failure = outcome->failure;
      }
      if (const auto& model = targets[target].model) {
        const auto& [cases, differing, best] = outcome->against_model;
        result.model_match = {model->recipe().spec.platform, cases, differing,
                              best.example()
                                  ? std::optional(witness_of(jobs[job].subject, *best.example()))
                                  : std::nullopt};
      }
      if (jobs[job].file) {
        result.file = file_match(jobs[job], outcome->against_file);
      }
      if (const auto partner = partner_of[target]; partner && outcome->against_partner.cases > 0) {
        record.agreement.push_back(agreement_of(result, targets[*partner].runner->name(),
                                                jobs[job].subject, outcome->against_partner));
      }
      record.results.push_back(std::move(result));
    }
  }
}

}  // namespace ulpscope::check
