#include "src/commands/common/baseline.h"

#include <algorithm>
#include <map>

#include "src/commands/common/result_words.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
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

std::map<ResultKey, const Result*> results_of(const ResultsOfRun& run, const std::string& target) {
  std::map<ResultKey, const Result*> found;
  for (const auto& result : run.results) {
    if (result.target == target) {
      found.emplace(key_of(result), &result);
    }
  }
  return found;
}

std::vector<ResultKey> keys_of(std::span<const Result> asked) {
  std::vector<ResultKey> keys;
  for (const Result& result : asked) {
    add_once(keys, key_of(result));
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

BaselineComparison compare_with_baseline(const ResultsOfRun& before, const std::string& file,
                                         const ResultsOfRun& now, std::span<const Result> asked,
                                         std::string_view options) {
  const auto keys = keys_of(asked);
  const auto pairs = pair_targets(before.environment.compilers, now.environment.compilers);
  BaselineComparison comparison{file,
                                0,
                                now.results.size(),
                                environment_changes(before.environment, now.environment, pairs),
                                {}};
  for (const auto& [old_target, target] : pairs) {
    const auto old_results = results_of(before, old_target->target);
    const auto results = results_of(now, target->target);
    for (const ResultKey& key : keys) {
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
          throw Error("{}: {} ran on other cases there; use the same {}", file,
                      describe_subject(key[0], key[1], key[2]), options);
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

std::string subject_of(const Change& change) {
  return describe_subject(change.op, change.format, change.rounding) +
         (change.variant ? " " + *change.variant : "");
}

std::vector<Statement> changes_since(const BaselineComparison& baseline, bool is_complete) {
  constexpr std::size_t most_changes = 20;
  std::vector<Statement> changes;
  for (const Change& change : baseline.changes) {
    changes.push_back({Tone::plain, fmt::format("{} {}: {}", change.target, subject_of(change),
                                                join(change.differences, "; "))});
  }
  std::vector<Statement> statements{
      with_list({baseline.changes.empty() ? Tone::good : Tone::bad,
                 fmt::format("{} of {} changed since {}.", with_commas(baseline.changes.size()),
                             counted(baseline.compared, "result"), baseline.file)},
                std::move(changes), most_changes)};
  if (baseline.changes.empty() && !is_complete) {
    statements.front().tone = Tone::notable;
    statements.front().text.insert(0, "The work is not complete. In the part that ran, ");
  }
  if (baseline.not_in_baseline > 0) {
    statements.push_back({Tone::plain, fmt::format("Not in the baseline, so not compared: {}.",
                                                   counted(baseline.not_in_baseline, "result"))});
  }
  if (!baseline.environment_changes.empty()) {
    statements.push_back({Tone::plain, "Different since then:"});
    for (const auto& change : baseline.environment_changes) {
      statements.back().evidence.emplace_back(Statement{Tone::plain, change});
    }
  }
  return statements;
}

void leave_only_changes_in_terminal(Document& document, std::size_t changes) {
  for (std::size_t index = changes; index < document.verdict.size(); ++index) {
    document.verdict[index].shown = Shown::page_only;
  }
  for (Statement& finding : document.findings) {
    finding.shown = Shown::page_only;
  }
  Section all{"", {document.sections.begin(), document.sections.end()}, Shown::page_only};
  document.sections = {std::move(all)};
  document.next_steps.clear();
}

std::vector<std::string> take_change(std::vector<Change>& changes, const std::string& target,
                                     const std::string& subject) {
  const auto change = std::ranges::find_if(changes, [&](const Change& one) {
    return one.target == target && subject_of(one) == subject;
  });
  if (change == changes.end()) {
    return {};
  }
  auto found = std::move(change->differences);
  changes.erase(change);
  return found;
}

}  // namespace ulpscope
