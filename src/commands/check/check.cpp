#include "src/commands/check/check.h"

#include <algorithm>

#include "src/commands/check/plan.h"
#include "src/commands/check/studies/studies.h"
#include "src/commands/check/summarise.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/skipped.h"
#include "src/commands/common/unlike_twins.h"
#include "src/output/read_record.h"
#include "src/targets/environment.h"
#include "src/targets/format_names.h"
#include "src/targets/named_targets.h"
#include "src/targets/names.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/generator.h"

namespace ulpscope::check {
namespace {

void inherit(Request& request, const Record& baseline) {
  if (request.targets.empty() && !request.config) {
    request.config = baseline.request.config;
  }
  for (const auto list : {&Request::targets, &Request::ops, &Request::formats, &Request::roundings,
                          &Request::vectors}) {
    if ((request.*list).empty()) {
      request.*list = baseline.request.*list;
    }
  }
  if (!request.study) {
    request.study = baseline.request.study;
  }
}

Record read_baseline(const std::string& path) {
  auto baseline = read_record<Record>(path);
  if (baseline.interrupted) {
    throw Error("{}: that run was interrupted, so it cannot serve as a baseline", path);
  }
  if (baseline.request.level < 1 || baseline.request.level > max_level) {
    throw Error("{}: record.request.level is not between 1 and {}", path, max_level);
  }
  return baseline;
}

std::vector<Result> subjects_asked_for(const std::vector<Job>& jobs, const Record& record) {
  std::vector<Result> asked;
  for (const auto& [subject, file_name, source] : jobs) {
    Result& one = asked.emplace_back();
    one.op = subject.operation->name;
    one.format = subject.format->name;
    one.rounding = name_of(subject.rounding);
    one.file.emplace().file = file_name;
  }
  std::ranges::copy_if(record.results, std::back_inserter(asked),
                       [](const Result& result) { return result.study.has_value(); });
  return asked;
}

void compare_identical_devices(Record& record) {
  std::vector<TwinResult> results;
  for (Result& result : record.results) {
    if (!result.failure && result.results_digest != "varies") {
      results.push_back({result.target, describe_subject(result) + result.inputs_digest,
                         result.results_digest, &result.differs_from_twins});
    }
  }
  mark_unlike_twins(record.environment, results);
}

void check_single_operations(const Request& request, const std::vector<Job>& jobs, unsigned threads,
                             Progress& progress, Record& record) {
  const auto [targets, skipped] = build_targets(request, jobs, threads, progress);
  const auto trial =
      run_trial(jobs, targets, request.level, record.environment.seed, threads, progress);
  record.skipped = skipped;
  record.interrupted = trial.interrupted;
  for (const auto& target : targets) {
    add_target(record.environment, *target.runner);
  }
  summarise(trial, jobs, targets, record);
}

}  // namespace

std::vector<std::string> shortfalls_of(const Record& record,
                                       const std::optional<Record>& baseline) {
  if (record.interrupted) {
    return {"interrupted"};
  }
  std::vector<std::string> shortfalls;
  for (const auto& [target, reason] : record.skipped) {
    const bool ran_before = baseline && baseline->environment.compiler_for(target) != nullptr;
    if (ran_before || !record.request.targets.empty()) {
      shortfalls.push_back(shortfall_of({target, reason}));
    }
  }
  if (record.results.empty()) {
    return shortfalls.empty() ? std::vector<std::string>{"nothing was compared"} : shortfalls;
  }
  const auto require = [&](const std::string& name, const auto& is_about_it) {
    if (std::ranges::none_of(record.results, is_about_it)) {
      shortfalls.push_back(fmt::format("no target ran anything for {}", name));
    }
  };
  for (const auto& name : record.request.ops) {
    const auto lower = lower_case(trim(name));
    const auto operations =
        lower == "mma" || lower == "sum" ? std::vector<const Operation*>{} : operations_named(name);
    require(name, [&](const Result& result) {
      return result.op == lower || std::ranges::count(operations, result.op, &Operation::name) != 0;
    });
  }
  for (const auto& name : record.request.formats) {
    require(name, [&](const Result& result) { return result.format == format_named(name).name; });
  }
  for (const auto& name : record.request.roundings) {
    require(name,
            [&](const Result& result) { return result.rounding == name_of(rounding_named(name)); });
  }
  return shortfalls;
}

Record run(const Options& options, Context& context) {
  const UsingContext using_context(context);
  Progress& progress = context.progress;
  const auto baseline =
      options.baseline.empty() ? std::nullopt : std::optional(read_baseline(options.baseline));
  Record record;
  record.request = options.request;
  std::ranges::transform(record.request.formats, record.request.formats.begin(), own_format_name);
  if (baseline) {
    inherit(record.request, *baseline);
  }
  settle_targets(record.request.targets, record.request.config);
  record.request.level = options.level.value_or(baseline ? baseline->request.level : 1);
  record.environment =
      describe_machine(options.seed.value_or(baseline ? baseline->environment.seed : default_seed));

  const Studies studies(record.request);
  const auto jobs = studies.rest() ? plan_jobs(*studies.rest()) : std::vector<Job>{};
  if (studies.rest()) {
    check_single_operations(*studies.rest(), jobs, options.threads, progress, record);
  }
  studies.run(record, options.threads, progress);
  progress.finish();
  compare_identical_devices(record);

  record.not_done = shortfalls_of(record, baseline);
  if (baseline && !record.interrupted && !record.results.empty()) {
    record.baseline =
        compare_with_baseline({baseline->environment, baseline->results}, options.baseline,
                              {record.environment, record.results},
                              subjects_asked_for(jobs, record), "--seed, --level and vector files");
  }
  return record;
}

}  // namespace ulpscope::check
