#include "src/commands/bisect/fix.h"

#include <algorithm>

#include "src/commands/bisect/fix_lines.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

/// Makes the suspect's part of `mix` and says how.
FileFix apply(const Suspect& suspect, const std::optional<FlagChange>& change, Mix& mix) {
  const Project& project = suspect.trials.project();
  const auto name = suspect.is_link() ? link_step : suspect.unit().name;
  if (change) {
    if (suspect.is_link()) {
      mix.link_change = *change;
    } else {
      mix.objects[suspect.unit_index()] =
          suspect.trials.object_with(suspect.unit(), variant, *change);
    }
    const Words& present = suspect.is_link() ? change->removed : suspect.unit().on[variant].flags;
    return {name, change->added,
            changed(change->removed, {{}, changed(change->removed, {{}, present})})};
  }
  const auto as_first = [&](const auto& first, const auto& second) {
    return FileFix{
        name, changed(first.added, {{}, second.added}), changed(second.added, {{}, first.added}),
        first.program == second.program ? std::nullopt : std::optional(join(first.program, " "))};
  };
  if (suspect.is_link()) {
    mix.link = baseline;
    return as_first(project.last_link(baseline), project.last_link(variant));
  }
  mix.objects[suspect.unit_index()] = suspect.unit().on[baseline].object;
  return as_first(suspect.unit().on[baseline], suspect.unit().on[variant]);
}

/// In turns, and with nothing else running.
void measure(Trials& trials, const Mix& fixed, Fix& fix) {
  fix.timed_runs = trials.run({}).seconds < 5 ? 3 : 1;
  for (std::uint64_t round = 0; round < fix.timed_runs; ++round) {
    for (const auto& [mix, best] : {std::pair{Mix{}, &fix.baseline_seconds},
                                    {Mix{variant}, &fix.variant_seconds},
                                    {fixed, &fix.fixed_seconds}}) {
      const bool hangs = trials.run(mix).was_cut_off;
      const double seconds = trials.run(mix, {hangs ? "" : fmt::format("timed {}", round)}).seconds;
      *best = round == 0 ? seconds : std::min(*best, seconds);
    }
  }
}

}  // namespace

std::optional<Fix> tested_fix(const std::vector<Suspect>& suspects,
                              const std::vector<Remedy>& remedies) {
  Trials& trials = suspects.front().trials;
  for (const bool uses_remedies : {true, false}) {
    Fix fix;
    std::vector<std::optional<std::size_t>> units;
    Mix mix;
    const auto works_without = [&](const std::set<std::size_t>& spared) {
      mix = {variant};
      fix.files.clear();
      units.clear();
      for (std::size_t index = 0; index < suspects.size(); ++index) {
        const Suspect& suspect = suspects[index];
        if (!spared.contains(index)) {
          fix.files.push_back(
              apply(suspect, uses_remedies ? remedies[index].change : std::nullopt, mix));
          units.push_back(suspect.is_link() ? std::nullopt : std::optional(suspect.unit_index()));
        }
      }
      return !suspects.front().is_changed(trials.run(mix));
    };
    if (!works_without({})) {
      continue;
    }
    // Of files that act only together, one may be enough.
    std::set<std::size_t> spared;
    for (std::size_t index = 0; index < suspects.size(); ++index) {
      if (!suspects[index].acts_alone() && spared.insert(index).second && !works_without(spared)) {
        spared.erase(index);
      }
    }
    fix.confirmed = works_without(spared);
    // Neither Make nor CMake can give one file another compiler in a line.
    if (std::ranges::none_of(fix.files,
                             [](const FileFix& file) { return file.compiler.has_value(); })) {
      write_fix_lines(trials.project(), units, fix);
    }
    measure(trials, mix, fix);
    return fix;
  }
  return std::nullopt;
}

}  // namespace ulpscope::bisect
