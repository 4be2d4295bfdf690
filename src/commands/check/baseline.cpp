#include "src/commands/check/baseline.h"

#include <algorithm>
#include <map>

#include "src/commands/common/result_words.h"
#include "src/output/phrases.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

using Pairs = std::vector<std::pair<const Compiler*, const Compiler*>>;

Pairs pair_targets(const std::vector<Compiler>& before, const std::vector<Compiler>& now) {
  Pairs pairs;
  const auto unmatched = [](const std::vector<Compiler>& side, const std::vector<Compiler>& other) {
    std::vector<const Compiler*> rest;
    for (const auto& one : side) {
      if (std::ranges::count(other, one.target, &Compiler::target) == 0) {
        rest.push_back(&one);
      }
    }
    return rest;
  };
  for (const auto& one : now) {
    if (const auto old = std::ranges::find(before, one.target, &Compiler::target);
        old != before.end()) {
      pairs.emplace_back(&*old, &one);
    }
  }
  const auto only_before = unmatched(before, now);
  const auto only_now = unmatched(now, before);
  for (std::size_t index = 0; only_before.size() == only_now.size() && index < only_now.size();
       ++index) {
    pairs.emplace_back(only_before[index], only_now[index]);
  }
  return pairs;
}

void note(std::vector<std::string>& notes, const std::string& what, const std::string& before,
          const std::string& now) {
  const auto text = fmt::format("{} {} -> {}", what, before, now);
  if (before != now && std::ranges::count(notes, text) == 0) {
    notes.push_back(text);
  }
}

std::vector<std::string> environment_changes(const Environment& before, const Environment& now,
                                             const Pairs& pairs) {
  std::vector<std::string> notes;
  note(notes, "CPU", before.cpu, now.cpu);
  note(notes, "CPU features", join(before.cpu_features, " "), join(now.cpu_features, " "));
  note(notes, "libm", before.libm, now.libm);
  for (const auto& [old, current] : pairs) {
    note(notes, "target", old->target, current->target);
    if (!old->driver.empty() || !current->driver.empty()) {
      note(notes, "device", old->device, current->device);
    }
    note(notes, "driver", old->driver, current->driver);
    note(notes, "compiler", old->version, current->version);
    if (current->libm) {
      note(notes, "libm", old->libm.value_or(before.libm), *current->libm);
    }
    note(notes, "command", join(old->command, " "), join(current->command, " "));
  }
  return notes;
}

using ResultKey = std::vector<std::string>;

ResultKey key_of(const Result& result) {
  return {result.op, result.format, result.rounding, result.file ? result.file->file : "",
          result.study ? result.study->variant : ""};
}

std::map<ResultKey, const Result*> results_of(const Record& record, const std::string& target) {
  std::map<ResultKey, const Result*> found;
  for (const auto& result : record.results) {
    if (result.target == target) {
      found.emplace(key_of(result), &result);
    }
  }
  return found;
}

std::vector<ResultKey> keys_asked_for(const std::vector<Job>& jobs, const Record& now) {
  std::vector<ResultKey> keys;
  for (const auto& [subject, file_name, source] : jobs) {
    keys.push_back({subject.operation->name, std::string(subject.format->name),
                    std::string(name_of(subject.rounding)), file_name, ""});
  }
  for (const auto& result : now.results) {
    if (result.study && std::ranges::count(keys, key_of(result)) == 0) {
      keys.push_back(key_of(result));
    }
  }
  return keys;
}

}  // namespace

std::vector<std::string> differences(const Result& before, const Result& now) {
  std::vector<std::string> notes;
  note(notes, "failure", before.failure.value_or("none"), now.failure.value_or("none"));
  if (before.failure || now.failure || before.results_digest == now.results_digest) {
    return notes;
  }
  note(notes, "misrounded", with_commas(before.misrounded), with_commas(now.misrounded));
  note(notes, "max ULP", describe_ulps(before.max_ulp_error), describe_ulps(now.max_ulp_error));
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> counts;
  for (const auto& deviation : before.deviations) {
    counts[deviation.kind].first = deviation.count;
  }
  for (const auto& deviation : now.deviations) {
    counts[deviation.kind].second = deviation.count;
  }
  for (const auto& [kind, count] : counts) {
    note(notes, kind, with_commas(count.first), with_commas(count.second));
  }
  return notes.empty() ? std::vector<std::string>{"some bits differ, though the totals do not"}
                       : notes;
}

std::vector<std::string> device_changes(const Compiler& before, const Compiler& now) {
  std::vector<std::string> notes;
  note(notes, "device", before.device, now.device);
  note(notes, "driver", before.driver.empty() ? "none" : before.driver,
       now.driver.empty() ? "none" : now.driver);
  note(notes, "compiler", before.version, now.version);
  if (before.libm && now.libm) {
    note(notes, "libm", *before.libm, *now.libm);
  }
  return notes;
}

BaselineComparison compare_with_baseline(const Record& before, const std::string& file,
                                         const Record& now, const std::vector<Job>& jobs) {
  const auto pairs = pair_targets(before.environment.compilers, now.environment.compilers);
  BaselineComparison comparison{file,
                                0,
                                now.results.size(),
                                environment_changes(before.environment, now.environment, pairs),
                                {}};
  for (const auto& [old_target, target] : pairs) {
    const auto old_results = results_of(before, old_target->target);
    const auto results = results_of(now, target->target);
    for (const ResultKey& key : keys_asked_for(jobs, now)) {
      const auto old = old_results.find(key);
      const auto current = results.find(key);
      // Under other flags, directed rounding may just not be tested by default.
      if (old == old_results.end() ||
          (current == results.end() && old_target->target != target->target)) {
        continue;
      }
      std::vector<std::string> notes{"no longer available"};
      if (current != results.end()) {
        const bool ran = !old->second->failure && !current->second->failure;
        if (ran && old->second->inputs_digest != current->second->inputs_digest) {
          throw Error(
              "{}: {} ran on other cases there; use the same --seed, --level and vector files",
              file, describe_subject(key[0], key[1], key[2]));
        }
        notes = differences(*old->second, *current->second);
        --comparison.not_in_baseline;
        if (!ran && notes.empty()) {
          continue;  // It failed as before, and no bits were compared.
        }
      }
      ++comparison.compared;
      if (!notes.empty()) {
        comparison.changes.push_back({target->target, key[0], key[1], key[2], notes,
                                      key[4].empty() ? std::nullopt : std::optional(key[4])});
      }
    }
  }
  if (comparison.compared == 0) {
    throw Error("{}: has no result for these targets and operations, so nothing was compared",
                file);
  }
  return comparison;
}

}  // namespace ulpscope::check
