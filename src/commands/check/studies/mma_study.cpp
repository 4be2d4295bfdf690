#include "src/commands/check/studies/mma_study.h"

#include <algorithm>
#include <mutex>

#include "device/model/tensor_core.h"
#include "src/commands/check/studies/mma_judge.h"
#include "src/commands/check/studies/probes.h"
#include "src/targets/environment.h"
#include "src/targets/mma_machine.h"
#include "src/targets/platforms.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"
#include "vectors/mma_cases.h"

namespace ulpscope::check {
namespace {

constexpr std::uint64_t mma_batch_size = 4096;

std::uint64_t case_count(const StudyRun& run, const MmaJob& job) {
  constexpr std::uint64_t at_level_one = 16384;
  return job.file ? job.file->cases.size()
                  : run.options().cases.value_or(at_level_one << (4 * (run.request().level - 1)));
}

MmaCases batch_of(const MmaJob& job, std::uint64_t seed, std::uint64_t first, std::size_t count) {
  if (!job.file) {
    return adversarial_mma_cases(job.form, seed, first, count);
  }
  MmaCases cases(job.file->cases.length(), count);
  for (std::size_t index = 0; index < count; ++index) {
    std::ranges::copy(job.file->cases[first + index], cases[index].begin());
  }
  return cases;
}

void study_target(StudyRun& run, const MmaPlan& plan, const TargetSpec& spec) {
  const auto modelled = modelled_capability(spec.platform);
  const auto device = device_number(spec.platform, "cuda");
  if (!modelled && !device) {
    return run.pass_over(spec.text, "mma needs tensor cores; name cuda, or a model such as sm_90");
  }
  if (modelled && (!spec.modes.empty() || !spec.raw_flags.empty())) {
    return run.pass_over(spec.text, "a model takes no mode for mma; choose with --format");
  }
  const auto machine = modelled ? modelled_machine(*modelled) : real_machine(*device);
  const bool is_named = !run.request().targets.empty();
  const auto [jobs, lacks] = plan.share_of(machine.forms, machine.capability, !is_named);
  // Formats that were named beside other operations may be meant for those.
  const bool is_unasked =
      run.request().ops.empty() && run.request().vectors.empty() && !run.request().study;
  if (!is_unasked && (jobs.empty() || (is_named && run.request().ops.size() <= 1))) {
    for (const auto& lack : lacks) {
      run.skip(spec.text, lack);
    }
  }
  std::vector<MmaUnit> units(jobs.size());
  run.progress.begin("compiling", jobs.size());
  run_in_parallel(jobs.size(), run.threads, [&](std::size_t index) {
    units[index] = machine.open(jobs[index].form);
    run.progress.advance();
  });
  std::uint64_t total = 0;
  for (const MmaJob& job : jobs) {
    total += case_count(run, job);
  }
  run.progress.begin("mma on " + spec.text, total);
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    throw_if_interrupted();
    const bool is_emulated = lacks_tensor_cores(machine.capability, machine.description.device);
    auto result = examine_unit(run, jobs[index], units[index], machine.description.origin,
                               is_emulated ? 0 : machine.capability);
    if (is_emulated) {
      result.study->tensor->evidence = "this card has no tensor cores, so other units do the work";
    }
    result.target = spec.text;
    add_target(run.record.environment, spec.text, machine.description);
    if (result.cases > 0) {
      run.record.results.push_back(std::move(result));
    }
  }
}

}  // namespace

Result examine_unit(const StudyRun& run, const MmaJob& job, const MmaUnit& unit, Origin origin,
                    int capability) {
  const MmaForm& form = job.form;
  const auto [probes, derived] = characterise(form, unit);
  const TensorCore* row = find_tensor_core(capability, form);
  const auto model = row != nullptr ? std::optional(row->path) : derived;

  const std::uint64_t count = case_count(run, job);
  MmaJudge total(form, model, row, job.file.get());
  std::mutex merging;
  run_in_parallel((count + mma_batch_size - 1) / mma_batch_size, run.threads,
                  [&](std::size_t batch) {
                    const std::uint64_t first = batch * mma_batch_size;
                    const auto cases =
                        batch_of(job, run.seed(), first, std::min(mma_batch_size, count - first));
                    MmaJudge judge(form, model, row, job.file.get());
                    judge.judge(cases, unit(cases), first);
                    run.progress.advance(cases.size());
                    const std::lock_guard lock(merging);
                    total.merge(judge);
                  });

  TensorFacts facts{form.instruction_name(), std::string(form.accumulator->name)};
  facts.probes = probes;
  if (row != nullptr) {
    facts.model = fmt::format("sm_{}", capability);
    facts.evidence = row->evidence.text;
  } else if (model) {
    facts.model = "probed";
  }
  if (model && origin == Origin::measured) {
    facts.model_mismatches = total.model_mismatches();
  }
  Result result;
  result.origin = name_of(origin);
  result.op = "mma";
  result.family = "tensor";
  result.format = form.input->name;
  result.result_format = form.accumulator->name;
  result.rounding = name_of(form.rounding);
  result.study = {fmt::format("into {} by {}", facts.accumulator, facts.instruction), 0, facts};
  if (job.file) {
    result.file.emplace().file = job.file_name;
  }
  total.fill(result);
  return result;
}

void study_mma(StudyRun& run, const MmaPlan& plan) {
  const auto study = [&](const std::vector<std::string>& by_default) {
    for (const auto& recipe : run.targets(by_default)) {
      try {
        study_target(run, plan, recipe.spec);
      } catch (const Error& error) {
        run.skip(recipe.spec.text, error.what());
      }
    }
  };
  std::vector<std::string> recorded;
  for (const int capability : plan.recorded_capabilities()) {
    recorded.push_back(capability == 0 ? "cuda" : fmt::format("sm_{}", capability));
  }
  const auto results_before = run.record.results.size();
  study(recorded.empty() ? std::vector<std::string>{"cuda"} : recorded);
  if (run.request().targets.empty() && recorded.empty() &&
      run.record.results.size() == results_before) {
    std::vector<std::string> models;
    for (const TensorCore& row : all_tensor_cores()) {
      models.push_back(fmt::format("sm_{}", row.capability));
    }
    study(models);
  }
}

}  // namespace ulpscope::check
