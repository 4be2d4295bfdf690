#include "src/commands/check/trial.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "src/judge/judge.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "vectors/generator.h"

namespace ulpscope::check {
namespace {

/// Part of the digests' definition, so it cannot change. A batch stays in the second-level cache.
constexpr std::size_t batch_size = 4096;
static_assert(batch_size <= max_batch && batch_size % (tile_rows * tile_columns) == 0);

/// Jobs that differ only in rounding, and so share their cases.
struct Series {
  std::vector<std::size_t> jobs;
  std::shared_ptr<const CaseSource> source;
};

class Runner {
 public:
  Runner(const std::vector<Job>& jobs, const std::vector<BuiltTarget>& targets)
      : jobs_(jobs), targets_(targets), partners_(partners(targets)), outcomes_(jobs.size()) {
    for (auto& outcome : outcomes_) {
      outcome.by_target.resize(targets.size());
    }
  }

  void run_batch(const Series& series, std::uint64_t first) {
    const auto count = std::min<std::uint64_t>(batch_size, series.source->size() - first);
    const auto cases = series.source->cases(first, count);
    const auto inputs_digest = hash64(cases.bytes(), first);
    for (const std::size_t job : series.jobs) {
      const auto outcomes =
          run_everywhere(job, Batch(jobs_[job].subject, first, cases), inputs_digest);
      const std::lock_guard lock(mutex_);
      outcomes_[job].exhaustive = series.source->is_exhaustive();
      outcomes_[job].planned_cases = series.source->size();
      for (const auto& [target, outcome] : outcomes) {
        auto& total = outcomes_[job].by_target[target];
        total = total ? std::move(total) : std::make_unique<Outcome>();
        total->merge(outcome);
      }
    }
  }

  std::vector<JobOutcome> take_outcomes() { return std::move(outcomes_); }

 private:
  bool has_failed(std::size_t job, std::size_t target) {
    const std::lock_guard lock(mutex_);
    const auto& total = outcomes_[job].by_target[target];
    return total && !total->failure.empty();
  }

  std::map<std::size_t, Outcome> run_everywhere(std::size_t job, const Batch& batch,
                                                std::uint64_t inputs_digest) {
    std::map<std::size_t, Outcome> outcomes;
    std::map<std::size_t, KernelOutput> results;
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      if (!targets_[target].takes[job] || has_failed(job, target)) {
        continue;
      }
      OperationBuild& runner = *targets_[target].runner;
      Outcome& outcome = outcomes[target];
      try {
        auto output =
            runner.run(batch.subject, batch.cases, batch.subject.operation->checked_flags != 0);
        outcome.tally = judge(batch, output, runner.for_judging(batch));
        if (jobs_[job].file && jobs_[job].file->has_results()) {
          outcome.against_file = compare_with_file(batch, output, *jobs_[job].file);
        }
        outcome.inputs_digest = inputs_digest;
        outcome.results_digest = hash64(std::as_bytes(std::span(output.flags)),
                                        hash64(output.results.bytes(), batch.first));
        if (const auto& model = targets_[target].model) {
          outcome.against_model = compare_with_model(batch, output.results,
                                                     model->run(batch.subject, batch.cases, false));
        }
        results.emplace(target, std::move(output));
      } catch (const Error& error) {
        outcome.failure = error.what();
      }
    }
    for (const auto& [target, bits] : results) {
      const auto partner = partners_[target];
      if (partner && results.contains(*partner)) {
        outcomes[target].against_partner = compare_targets(batch, results.at(*partner), bits);
      }
    }
    return outcomes;
  }

  const std::vector<Job>& jobs_;
  const std::vector<BuiltTarget>& targets_;
  std::vector<std::optional<std::size_t>> partners_;
  std::mutex mutex_;
  std::vector<JobOutcome> outcomes_;
};

std::vector<Series> group_into_series(const std::vector<Job>& jobs,
                                      const std::vector<BuiltTarget>& targets) {
  const auto cases_of = [&](std::size_t job) {
    return std::tie(jobs[job].subject.operation, jobs[job].subject.format, jobs[job].file);
  };
  std::vector<Series> all;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (std::ranges::none_of(targets,
                             [&](const BuiltTarget& target) { return target.takes[job]; })) {
      continue;
    }
    if (all.empty() || cases_of(all.back().jobs.front()) != cases_of(job)) {
      all.push_back({{}, jobs[job].file});
    }
    all.back().jobs.push_back(job);
  }
  return all;
}

}  // namespace

void Outcome::merge(const Outcome& other) {
  tally.merge(other.tally);
  against_file.merge(other.against_file);
  against_partner.merge(other.against_partner);
  against_model.merge(other.against_model);
  inputs_digest += other.inputs_digest;
  results_digest += other.results_digest;
  failure = failure.empty() ? other.failure : failure;
}

Trial run_trial(const std::vector<Job>& jobs, const std::vector<BuiltTarget>& targets, int level,
                std::uint64_t seed, unsigned threads, Progress& progress) {
  auto series = group_into_series(jobs, targets);
  const bool prepared = run_in_parallel(series.size(), threads, [&](std::size_t index) {
    const Subject& subject = jobs[series[index].jobs.front()].subject;
    if (!series[index].source) {
      series[index].source =
          std::make_shared<Generator>(*subject.operation, *subject.format, level, seed);
    }
  });
  Runner runner(jobs, targets);
  if (!prepared) {
    return {runner.take_outcomes(), true};
  }

  // Every series' first batch comes before any second one, so a run cut short has seen them all.
  std::uint64_t rounds = 0;
  std::uint64_t batches = 0;
  for (const auto& one : series) {
    const auto own = (one.source->size() + batch_size - 1) / batch_size;
    rounds = std::max(rounds, own);
    batches += own;
  }
  progress.begin("checking", batches);
  const bool finished = run_in_parallel(rounds * series.size(), threads, [&](std::size_t task) {
    const Series& one = series[task % series.size()];
    if (const std::uint64_t first = task / series.size() * batch_size; first < one.source->size()) {
      runner.run_batch(one, first);
      progress.advance();
    }
  });
  return {runner.take_outcomes(), !finished};
}

}  // namespace ulpscope::check
