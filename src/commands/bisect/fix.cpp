#include "src/commands/bisect/fix.h"

#include <algorithm>

#include "device/same_math.h"
#include "src/commands/bisect/builds/same_math_files.h"
#include "src/commands/bisect/fix_lines.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/parallel.h"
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

/// Keeps the shortest time of each mix, in turns and with nothing else running. Returns the number
/// of runs of each.
std::uint64_t measure(Trials& trials, const std::vector<std::pair<Mix, double*>>& mixes) {
  const std::uint64_t rounds = trials.run({}).seconds < 5 ? 3 : 1;
  for (std::uint64_t round = 0; round < rounds; ++round) {
    for (const auto& [mix, best] : mixes) {
      const bool hangs = trials.run(mix).was_cut_off;
      const double seconds = trials.run(mix, {hangs ? "" : fmt::format("timed {}", round)}).seconds;
      *best = round == 0 ? seconds : std::min(*best, seconds);
    }
  }
  return rounds;
}

bool has_same_math(const Project& project, Side side) {
  return same_math::is_among(project.last_link(side).added);
}

Mix with_same_math(Trials& trials, Side side) {
  const Project& project = trials.project();
  Mix mix{side};
  if (has_same_math(project, side)) {
    return mix;
  }
  mix.link_change = {{same_math::flag}};
  std::vector<std::size_t> units;
  std::ranges::copy_if(project.used_units(), std::back_inserter(units),
                       [&](std::size_t index) { return !project.units()[index].is_opaque(); });
  Words objects(units.size());
  run_in_parallel(units.size(), trials.threads(), [&](std::size_t turn) {
    const Unit& unit = project.units()[units[turn]];
    const auto flags = same_math_flags(language_of_compiler(unit.on[side].program.front()));
    objects[turn] = trials.object_with(unit, side, {flags});
  });
  throw_if_interrupted();
  for (std::size_t turn = 0; turn < units.size(); ++turn) {
    mix.objects[units[turn]] = objects[turn];
  }
  return mix;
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
    // Neither Make nor CMake can give one file another compiler in a line, and the flag of
    // same-math means nothing to them.
    if (!has_same_math(trials.project(), baseline) && !has_same_math(trials.project(), variant) &&
        std::ranges::none_of(fix.files,
                             [](const FileFix& file) { return file.compiler.has_value(); })) {
      write_fix_lines(trials.project(), units, fix);
    }
    fix.timed_runs = measure(trials, {{Mix{}, &fix.baseline_seconds},
                                      {Mix{variant}, &fix.variant_seconds},
                                      {mix, &fix.fixed_seconds}});
    return fix;
  }
  return std::nullopt;
}

std::optional<SameMathFix> tested_same_math(Trials& trials, const OutputComparer& comparer) {
  const Mix first = with_same_math(trials, baseline);
  const Mix second = with_same_math(trials, variant);
  const Outcome outcome = trials.run(first);
  if (outcome.failure != trials.run({}).failure || comparer.effect(outcome, trials.run(second))) {
    return std::nullopt;
  }
  SameMathFix fix{};
  for (const auto index : trials.project().used_units()) {
    constexpr std::array names{"c", "c", "fortran", "cuda"};
    add_once(fix.languages,
             std::string(names.at(static_cast<int>(trials.project().units()[index].language()))));
  }
  fix.timed_runs = measure(trials, {{Mix{}, &fix.baseline_seconds},
                                    {Mix{variant}, &fix.variant_seconds},
                                    {first, &fix.fixed_baseline_seconds},
                                    {second, &fix.fixed_variant_seconds}});
  return fix;
}

}  // namespace ulpscope::bisect
