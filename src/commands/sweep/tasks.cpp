#include "src/commands/sweep/tasks.h"

#include <algorithm>

#include "src/commands/common/unlike_twins.h"
#include "src/commands/sweep/attribution.h"
#include "src/commands/sweep/search_lanes.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::sweep {
namespace {

constexpr double default_search_seconds = 10;
constexpr double steps_per_task = 1e6;

/// A function to enumerate on all its targets, or one lane of its search on one of them.
struct Task {
  std::uint64_t place;
  const SweptFunctions* builds;
  std::string name;  // In the checkpoint.
  SweptFunction* searched = nullptr;
  SearchPlan lane{};
};

/// A GPU sweeps a function in milliseconds, so the host settles several at once to keep up.
unsigned functions_at_once(const std::vector<SweptFunctions>& by_subject, const Options& options,
                           unsigned threads) {
  const bool all_on_gpu =
      options.use_filter && std::ranges::all_of(by_subject, [](const SweptFunctions& builds) {
        return builds.size() == 1 && builds[0]->module().has_judges() &&
               InputSpace::is_enumerable(builds[0]->subject());
      });
  constexpr unsigned most = 6;  // Each holds 8 MB of summaries a few times over.
  return all_on_gpu
             ? std::clamp(static_cast<unsigned>(by_subject.size()), 1U, std::min(threads, most))
             : 1;
}

FunctionOutcome run_lane(const Task& task, const std::function<void(double)>& advanced) {
  FunctionOutcome outcome{{blank_result(*task.searched)}, {}};
  try {
    outcome.results[0] = search(*task.searched, task.lane, advanced);
  } catch (const Error& error) {
    outcome.results[0].failure = error.what();
  }
  return outcome;
}

/// Only a sweep of every input gives each target the same ones.
std::vector<TwinResult> twin_results(Record& record) {
  std::vector<TwinResult> results;
  for (SweepResult& result : record.results) {
    if (result.census) {
      const auto pair = std::ranges::find_if(record.agreement, [&](const Disagreement& one) {
        return one.second == result.target && one.op == result.op;
      });
      results.push_back({result.target, result.op,
                         fmt::format("{} {}", result.census->bit_sum,
                                     pair == record.agreement.end() ? 0 : pair->differing),
                         &result.differs_from_twins});
    }
  }
  return results;
}

std::vector<Task> all_tasks(const SweepSetup& setup, const Options& options, const Part& part) {
  const auto& request = options.request;
  const SearchPlan hunt{
      setup.plan.ranges,
      request.cases ? request.seconds : request.seconds.value_or(default_search_seconds),
      request.cases,
      request.max_ulp,
      options.seed,
      options.threads};
  std::vector<Task> tasks;
  for (const SweptFunctions& builds : setup.by_subject) {
    const Subject& subject = builds.front()->subject();
    if (setup.plan.tries_every_input(subject)) {
      tasks.push_back({tasks.size(), &builds, subject.operation->name});
      continue;
    }
    for (const auto& swept : builds) {
      for (const SearchPlan& lane : lanes_of(hunt, swept->module().has_judges(), part.count)) {
        tasks.push_back({tasks.size(), &builds,
                         fmt::format("{} {}", subject.operation->name, tasks.size()), swept.get(),
                         lane});
      }
    }
  }
  return tasks;
}

}  // namespace

TasksDone run_tasks(const SweepSetup& setup, const Options& options, const Part& part,
                    Checkpoint& checkpoint, Progress* progress) {
  auto tasks = all_tasks(setup, options, part);
  TasksDone done{tasks.size(), {}};
  // Enough functions are dealt out whole, which keeps shard files small. Of fewer, every part takes
  // stripes.
  const bool in_stripes = part.count > 1 && setup.by_subject.size() < 4 * part.count;
  std::erase_if(tasks, [&](const Task& task) {
    return (task.searched != nullptr || !in_stripes) && task.place % part.count != part.index;
  });

  const unsigned threads = options.threads == 0 ? available_cores() : options.threads;
  const unsigned at_once = functions_at_once(setup.by_subject, options, threads);
  auto every_input = enumeration_plan(setup, options);
  // Each function may use every thread, since a few of them have most of the work for MPFR.
  every_input.threads = threads;
  every_input.says_how_long = progress != nullptr && options.request.exhaustive.value_or(false);
  every_input.part = in_stripes ? part : Part{};
  const auto advanced = [&](double share) {
    if (progress != nullptr) {
      progress->advance(static_cast<std::uint64_t>(share * steps_per_task));
    }
  };
  if (progress != nullptr) {
    progress->begin("sweeping", tasks.size() * static_cast<std::uint64_t>(steps_per_task));
  }
  done.outcomes.resize(tasks.size());
  run_in_parallel(tasks.size(), at_once, [&](std::size_t index) {
    const Task& task = tasks[index];
    auto state = checkpoint.progress_of(task.name);
    if (!state.outcome.results.empty()) {
      advanced(1);
    } else {
      state = task.searched != nullptr ? FunctionProgress{run_lane(task, advanced), {}}
                                       : enumerate(*task.builds, every_input, checkpoint, advanced);
      if (task.searched == nullptr || !interrupted()) {
        checkpoint.update(task.name, state);
      }
    }
    done.outcomes[index] = {task.place, std::move(state.outcome), words_of(state.summaries)};
  });
  if (progress != nullptr) {
    progress->finish();
  }
  std::erase_if(done.outcomes,
                [](const TaskOutcome& task) { return task.outcome.results.empty(); });
  return done;
}

EnumerationPlan enumeration_plan(const SweepSetup& setup, const Options& options) {
  return {setup.plan.ranges, options.request.max_ulp, options.use_filter, options.seed,
          options.threads};
}

void add_outcomes(Record& record, std::vector<TaskOutcome> outcomes) {
  for (TaskOutcome& task : outcomes) {
    for (SweepResult& result : task.outcome.results) {
      if (!record.results.empty() && record.results.back().op == result.op &&
          record.results.back().target == result.target) {
        add_lane(record.results.back(), result);
      } else {
        record.results.push_back(std::move(result));
      }
    }
    std::ranges::move(task.outcome.agreement, std::back_inserter(record.agreement));
  }
  mark_unlike_twins(record.environment, twin_results(record));
}

}  // namespace ulpscope::sweep
