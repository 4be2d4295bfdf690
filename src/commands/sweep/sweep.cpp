#include "src/commands/sweep/sweep.h"

#include <unistd.h>

#include <algorithm>

#include "src/commands/common/skipped.h"
#include "src/commands/sweep/baseline.h"
#include "src/commands/sweep/mpi.h"
#include "src/commands/sweep/shard_merge.h"
#include "src/commands/sweep/tasks.h"
#include "support/context.h"
#include "support/error.h"
#include "support/hash.h"

namespace ulpscope::sweep {
namespace {

std::string lines_of(const std::vector<RunCondition>& conditions) {
  std::string lines;
  for (const RunCondition& condition : conditions) {
    lines += fmt::format("\n{} {}", condition.name, condition.value);
  }
  return lines;
}

/// The code stands apart from the other conditions, since a checkpoint of version 1.0.0 lacks it.
Checkpoint checkpoint_for(const SweepSetup& setup, const Options& options, const Part& part) {
  const auto suffix = part.count == 1 ? "" : fmt::format(".{}-of-{}", part.index + 1, part.count);
  return {options.checkpoint.empty() ? "" : options.checkpoint + suffix,
          fingerprint(suffix + lines_of(setup.conditions)), [&setup] {
            const auto code = lines_of(code_conditions(setup));
            return code.empty() ? "" : fingerprint(code);
          }};
}

std::vector<WorkShare> shares_of(const SweepSetup& setup, const std::vector<TaskOutcome>& outcomes,
                                 const std::string& part) {
  std::vector<WorkShare> shares;
  for (const SweepTarget& target : setup.targets) {
    std::uint64_t inputs = 0;
    for (const TaskOutcome& task : outcomes) {
      for (const SweepResult& result : task.outcome.results) {
        inputs += result.target == target.recipe.spec.text ? result.cases : 0;
      }
    }
    for (auto& share : target.shares(inputs)) {
      share.part = part.empty() ? std::nullopt : std::optional(part);
      shares.push_back(std::move(share));
    }
  }
  return shares;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Leaves the checkpoint for the caller to close.
Record run_part(SweepSetup& setup, const Options& options, const Part& part,
                const std::string& label, Checkpoint& checkpoint, Progress* progress) {
  if (options.resume) {
    checkpoint.resume();
  } else {
    checkpoint.start_afresh();
  }
  auto [tasks, outcomes] = run_tasks(setup, options, part, checkpoint, progress);
  Record record = setup.record;
  record.interrupted = interrupted();
  for (const TaskOutcome& task : outcomes) {
    record.gpu_seconds += task.outcome.gpu_seconds;
  }
  if (options.spread || !label.empty()) {
    record.shares = shares_of(setup, outcomes, label.empty() ? "" : label + " on " + host_name());
  }
  if (label.empty()) {
    add_outcomes(record, std::move(outcomes));
  } else {
    record.shard = {part.index + 1,  part.count,          options.all,
                    options.against, options.use_filter,  all_conditions(setup),
                    tasks,           std::move(outcomes), ""};
    record.shard->checksum = checksum_of(*record.shard);
  }
  record.not_done = shortfalls_of(record);
  return record;
}

Record run_under_mpi(const Options& options, Progress& progress) {
  plan_sweep(options);  // Bad options end each rank before MPI has started.
  const Part rank = mpi::start();
  auto setup = set_up_sweep(options, rank, progress);
  auto checkpoint = checkpoint_for(setup, options, rank);
  auto done = run_part(setup, options, rank, fmt::format("rank {}", rank.index), checkpoint,
                       rank.index == 0 ? &progress : nullptr);
  checkpoint.save();  // The job may yet be killed while other ranks are at work.
  if (done.interrupted) {
    checkpoint.report_failure(true, done.not_done);
    throw Error("{}", done.not_done.back());
  }
  if (rank.index == 0) {
    std::vector<NamedRecord> parts{{"rank 0", std::move(done)}};
    for (std::size_t other = 1; other < rank.count; ++other) {
      parts.push_back(
          {fmt::format("rank {}", other), record_from_json<Record>(mpi::receive_from(other))});
    }
    done = merge_shards(std::move(parts), options.threads, progress, &setup);
  } else {
    mpi::send_to_first(record_as_json(done));
    done.is_for_another_rank = true;
  }
  mpi::finish();
  checkpoint.close();
  return done;
}

Record run_as_given(const Options& options, Progress& progress) {
  if (mpi::is_launched() && !options.target) {
    if (options.shard) {
      throw Error("MPI divides the work by itself; leave out --shard, or start one process");
    }
    return run_under_mpi(options, progress);
  }
  auto setup = set_up_sweep(options, options.shard.value_or(Part{}), progress);
  return run_set_up(options, setup, progress);
}

}  // namespace

std::vector<std::string> shortfalls_of(const Record& record) {
  std::vector<std::string> shortfalls;
  for (const auto& [target, reason] : record.skipped) {
    // Only the default GPU may be missing with no harm done.
    const bool ran = record.environment.compiler_for(target) != nullptr;
    if (!record.request.targets.empty() || ran || record.environment.compilers.empty() ||
        target != "cuda") {
      shortfalls.push_back(shortfall_of({target, reason}));
    }
  }
  for (const SweepResult& result : record.results) {
    if (result.census && result.census->not_judged == result.cases) {
      shortfalls.push_back(fmt::format(
          "{} has no correct result at any of these inputs, so nothing was judged on {}", result.op,
          result.target));
    }
  }
  if (record.interrupted) {
    shortfalls.emplace_back("interrupted; repeat the command with --resume to go on");
  } else if (record.results.empty() && !record.shard && shortfalls.empty()) {
    shortfalls.emplace_back("nothing was compared");
  }
  return shortfalls;
}

Record run_set_up(const Options& options, SweepSetup& setup, Progress& progress) {
  const Part part = options.shard.value_or(Part{});
  auto checkpoint = checkpoint_for(setup, options, part);
  auto done =
      run_part(setup, options, part, options.shard ? fmt::format("shard {}", part.index + 1) : "",
               checkpoint, &progress);
  done.interrupted ? checkpoint.save() : checkpoint.close();
  checkpoint.report_failure(done.interrupted, done.not_done);
  return done;
}

Record run(const Options& options, Context& context) {
  const UsingContext using_context(context);
  if (options.baseline.empty()) {
    return run_as_given(options, context.progress);
  }
  if (options.shard) {
    throw Error("a shard has no results to hold against --baseline; use --spread or mpirun");
  }
  auto completed = options;
  const Record baseline = adopt_baseline(completed);
  Record record = run_as_given(completed, context.progress);
  if (!record.is_for_another_rank) {
    compare_with_baseline(baseline, completed, record);
  }
  return record;
}

}  // namespace ulpscope::sweep
