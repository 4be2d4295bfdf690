#include "src/commands/sweep/shard_merge.h"

#include <algorithm>
#include <map>

#include "src/commands/sweep/tasks.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

/// Such as "--seed is 2, not 1". Empty if they are the same.
std::string difference(std::vector<RunCondition> got, std::vector<RunCondition> wanted) {
  if (std::ranges::none_of(got, is_about_code) || std::ranges::none_of(wanted, is_about_code)) {
    std::erase_if(got, is_about_code);
    std::erase_if(wanted, is_about_code);
  }
  const auto [ours, theirs] = std::ranges::mismatch(got, wanted);
  if (ours == got.end() || theirs == wanted.end()) {
    return got.size() == wanted.size() ? "" : "the targets differ";
  }
  return fmt::format(
      "{}: '{}', not '{}'{}", ours->name, ours->value, theirs->value,
      is_about_code(*ours) ? "; a header, a library, the compiler or ulpscope has changed" : "");
}

std::string fault_in(const NamedRecord& one, const NamedRecord& first) {
  const auto& shard = one.record.shard;
  if (!shard) {
    return "is a whole sweep, not a shard";
  }
  if (shard->checksum != checksum_of(*shard) || shard->count > most_shards ||
      shard->index - 1 >= shard->count) {
    return "is damaged";
  }
  if (one.record.interrupted) {
    return fmt::format("is shard {}, which was interrupted; run it again with --resume",
                       shard->index);
  }
  const auto comparable = [](const Record& record) {
    auto conditions = record.shard->conditions;
    conditions.insert(conditions.begin(),
                      {"number of shards", std::to_string(record.shard->count)});
    return conditions;
  };
  const auto unlike = difference(comparable(one.record), comparable(first.record));
  return unlike.empty() ? "" : fmt::format("does not match {} in its {}", first.name, unlike);
}

bool has_digest(const NamedRecord& one) {
  return one.record.shard && std::ranges::any_of(one.record.shard->conditions, is_about_code);
}

/// Leaves them in the order of their numbers.
void require_complete_set(std::vector<NamedRecord>& shards) {
  // The others are held against one that has a digest of its code, if any has.
  std::ranges::stable_partition(shards, has_digest);
  const auto first = std::ranges::find_if(shards, [](const NamedRecord& one) {
    return one.record.shard && fault_in(one, one).empty();
  });
  std::vector<std::string> faults;
  std::map<std::uint64_t, std::vector<std::string>> names;
  for (const NamedRecord& one : shards) {
    if (const auto fault = fault_in(one, first == shards.end() ? one : *first); !fault.empty()) {
      faults.push_back(one.name + " " + fault);
    } else {
      names[one.record.shard->index].push_back(one.name);
    }
  }
  const auto count = first == shards.end() ? 0 : first->record.shard->count;
  std::vector<std::string> missing;
  for (std::uint64_t index = 1; index <= count; ++index) {
    if (!names.contains(index)) {
      const auto next = names.upper_bound(index);
      const auto last = next == names.end() ? count : next->first - 1;
      missing.push_back(index == last ? std::to_string(index) : fmt::format("{}-{}", index, last));
      index = last;
    } else if (names[index].size() > 1) {
      faults.push_back(
          fmt::format("shard {} is repeated, in {}", index, join(names[index], " and ")));
    }
  }
  if (!missing.empty()) {
    const bool is_one = names.size() + 1 == count;
    faults.push_back(fmt::format("shard{} {} of {} {} missing", is_one ? "" : "s",
                                 join(missing, ", "), count, is_one ? "is" : "are"));
  }
  if (!faults.empty()) {
    throw Error("cannot merge:\n  {}", join(faults, "\n  "));
  }
  std::ranges::sort(shards, {}, [](const NamedRecord& one) { return one.record.shard->index; });
}

Options options_of(const Record& record, const Shard& shard, unsigned threads) {
  Options options;
  options.request = record.request;
  options.all = shard.all;
  options.against = shard.against;
  options.use_filter = shard.filter;
  options.seed = record.environment.seed;
  options.threads = threads;
  return options;
}

const SweptFunctions& builds_for(const SweepSetup& setup, const Shard& shard,
                                 const std::string& op) {
  if (const auto unlike = difference(all_conditions(setup), shard.conditions); !unlike.empty()) {
    throw Error(
        "cannot merge here: the worst cases of {} are settled on the shards' target, and this "
        "machine differs in its {}; run report on a node like theirs",
        op, unlike);
  }
  const auto found = std::ranges::find(setup.by_subject, op, [](const SweptFunctions& builds) {
    return builds.front()->subject().operation->name;
  });
  if (found == setup.by_subject.end()) {
    throw Error("cannot merge: the shards hold {}, which their sweep did not ask for", excerpt(op));
  }
  return *found;
}

}  // namespace

Record merge_shards(std::vector<NamedRecord> shards, unsigned threads, Progress& progress,
                    const SweepSetup* setup) {
  require_complete_set(shards);
  auto conditions = shards.front().record.shard->conditions;
  for (const NamedRecord& one : shards) {
    if (has_digest(one)) {
      conditions = one.record.shard->conditions;
    } else if (one.record.request.source) {
      warn(one.name + " does not say which code it ran, so a change to a header cannot be noticed");
    }
  }
  std::map<std::uint64_t, std::vector<FunctionProgress>> by_task;
  std::vector<WorkShare> shares;
  for (auto& [name, record] : shards) {
    for (TaskOutcome& task : std::exchange(record.shard->outcomes, {})) {
      by_task[task.place].push_back({std::move(task.outcome), summaries_in(task.blocks)});
    }
    std::ranges::copy(record.shares.value_or(std::vector<WorkShare>{}), std::back_inserter(shares));
  }
  Record record = std::move(shards.front().record);
  Shard shard = *std::exchange(record.shard, std::nullopt);
  shard.conditions = conditions;
  record.shares = shares;
  if (by_task.size() != shard.tasks) {
    throw Error("cannot merge: the shards hold {} of their {} tasks", by_task.size(), shard.tasks);
  }

  const auto options = options_of(record, shard, threads);
  std::optional<SweepSetup> own_setup;
  std::vector<TaskOutcome> outcomes;
  for (auto& [place, parts] : by_task) {
    auto& outcome = parts.front().outcome;
    if (parts.size() > 1 && !outcome.results.empty()) {
      setup = setup != nullptr ? setup : &own_setup.emplace(set_up_sweep(options, {}, progress));
      outcome = conclude_parts(builds_for(*setup, shard, outcome.results.front().op),
                               enumeration_plan(*setup, options), parts);
    }
    outcomes.push_back({place, std::move(outcome), {}});
  }
  progress.finish();
  add_outcomes(record, std::move(outcomes));
  record.not_done = shortfalls_of(record);
  return record;
}

}  // namespace ulpscope::sweep
