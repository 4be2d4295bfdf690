#include "src/commands/bisect/suspect.h"

#include <algorithm>

#include "src/commands/bisect/audit_command.h"
#include "src/commands/bisect/builds/binaries.h"

namespace ulpscope::bisect {

Suspect::Suspect(Trials& its_trials, const OutputComparer& its_comparer,
                 std::optional<std::size_t> unit, Mix context)
    : trials(its_trials), comparer(its_comparer), unit_(unit), context_(std::move(context)) {}

Mix Suspect::mix_for(Side side) const {
  Mix mix = context_;
  if (is_link()) {
    mix.link = side;
  } else {
    mix.objects[*unit_] = unit().on[side].object;
  }
  return mix;
}

Outcome Suspect::outcome(Side side, const Conditions& conditions) const {
  return trials.run(mix_for(side), conditions);
}

Outcome Suspect::outcome(Side side, const FlagChange& change) const {
  Mix mix = mix_for(side);
  if (is_link()) {
    mix.link_change = change;
  } else {
    mix.objects[*unit_] = trials.object_with(unit(), side, change);
  }
  return trials.run(mix);
}

Outcome Suspect::outcome_of(const std::string& object) const {
  Mix mix = context_;
  mix.objects[*unit_] = keep_object(object, trials.project().workspace().store());
  return trials.run(mix);
}

bool Suspect::is_changed(const Outcome& other) const {
  return comparer.effect(trials.run({}), other).has_value();
}

Search Suspect::search_within(std::size_t count, std::function<bool(const Items&)> matters) const {
  const auto may_cancel = [this](const Items& found) {
    if (found.size() <= 1) {
      return false;
    }
    const auto effect = comparer.effect(trials.run({}), outcome(variant));
    return effect && effect->is_faint();
  };
  return {count, std::move(matters), trials.width(), may_cancel};
}

std::string Suspect::assembly(Side side, const Words& flags) const {
  auto compilation = unit().on[side];
  compilation.flags = changed(changed(compilation.flags, {flags}), {{"-fno-lto", "-g0", "-g1"}});
  return trials.compile(unit(), side, compilation, "-S");
}

CulpritFunction& entry_for(const Suspect& suspect, const FunctionInSource& function,
                           Culprit& culprit) {
  const auto& name = function.name;
  const auto& [file, line] = function.start;
  const Project& project = suspect.trials.project();
  const auto shown = file.empty() ? culprit.file : project.name_of(file, suspect.unit().folder);
  for (auto& known : culprit.functions) {
    if (known.name == name && known.file == shown && known.line == line) {
      return known;
    }
  }
  auto& entry = culprit.functions.emplace_back(CulpritFunction{name, shown, line});
  if (function.can_be_named && !is_system_header(file) && name != "main" &&
      name.find_first_of(" {") == name.npos && !name.starts_with("_GLOBAL_")) {
    entry.audit = audit_command_for(project, suspect.unit_index(), name);
  }
  return entry;
}

}  // namespace ulpscope::bisect
