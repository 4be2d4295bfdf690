#include "src/commands/bisect/suspect.h"

#include <algorithm>

#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/common/replay.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

/// The project's own flags that decide what is compiled and how it calculates, with paths that hold
/// in the user's folder.
Words flags_for_audit(const Project& project, const Unit& unit, Side side) {
  static const Pattern telling(
      "^-(D.|U.|std=|O|m[^l]|f(no-)?(fast|fp-|unsafe|assoc|recip|finite|signed-z|openmp|default-|"
      "fixed|free|cx-)|-?(use_fast_math|fmad=|ftz=|prec-...t?=)|cpp$)");
  const Words& flags = unit.on[side].flags;
  Words kept;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    auto flag = flags[index];
    if ((flag == "-I" || flag == "-D" || flag == "-isystem") && index + 1 < flags.size()) {
      flag = (flag == "-D" ? flag : "-I") + flags[++index];
    }
    if (flag.starts_with("-I") || flag.starts_with("-J")) {
      kept.push_back("-I" + project.name_of(flag.substr(2), unit.folder));
    } else if (telling.find(flag)) {
      kept.push_back(flag);
    }
  }
  return kept;
}

std::string audit_command(const Project& project, const Unit& unit, const std::string& function) {
  Words words{"audit", unit.name, "--function", function};
  for (const Side side : {baseline, variant}) {
    const bool is_clang = toolchain_of(unit.on[side].program[0]) == Toolchain::clang;
    const std::string host = is_clang ? "clang" : "gcc";
    auto flags = flags_for_audit(project, unit, side);
    if (unit.language() == Language::cuda) {
      std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-O"); });
    } else if (std::ranges::none_of(flags, [](auto& flag) { return flag.starts_with("-O"); })) {
      flags.emplace_back("-O0");
    }
    words.insert(words.end(), {"-t", (unit.language() == Language::cuda ? "cuda" : host) +
                                         (flags.empty() ? "" : ":" + shell_words(flags))});
  }
  return command_text(words);
}

}  // namespace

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

std::string Suspect::assembly(Side side, const Words& flags) const {
  auto compilation = unit().on[side];
  compilation.flags = changed(changed(compilation.flags, {flags}), {{"-fno-lto", "-g0", "-g1"}});
  return trials.compile(unit(), side, compilation, "-S");
}

CulpritFunction& entry_for(const Suspect& suspect, const std::string& name, const std::string& file,
                           Culprit& culprit) {
  const Project& project = suspect.trials.project();
  const auto shown = file.empty() ? culprit.file : project.name_of(file, suspect.unit().folder);
  for (auto& known : culprit.functions) {
    if (known.name == name && known.file == shown) {
      return known;
    }
  }
  auto& entry = culprit.functions.emplace_back(CulpritFunction{name, shown});
  if (name != "main" && name.find_first_of(" {") == name.npos && !name.starts_with("_GLOBAL_")) {
    entry.audit = audit_command(project, suspect.unit(), name);
  }
  return entry;
}

}  // namespace ulpscope::bisect
