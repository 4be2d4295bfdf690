#include "src/commands/bisect/audit_command.h"

#include <algorithm>

#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/common/replay.h"
#include "support/add_once.h"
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
      const auto folder =
          project.workspace().as_original(std::filesystem::path(unit.folder) / flag.substr(2));
      if (std::filesystem::is_directory(folder)) {
        add_once(kept, "-I" + project.name_of(flag.substr(2), unit.folder));
      }
    } else if (telling.find(flag) || (std::ranges::count(unit.on[side].added, flag) != 0 &&
                                      flag.starts_with("-f") && !flag.starts_with("-flto"))) {
      // Only the last level of optimisation counts.
      std::erase_if(kept, [&](const std::string& earlier) {
        return flag.starts_with("-O") && earlier.starts_with("-O");
      });
      kept.push_back(flag);
    }
  }
  return kept;
}

/// What a unit offers to others and what it needs of them: symbols, and modules of Fortran.
Symbols interface_of(const Project& project, const Unit& unit) {
  auto symbols = symbols_of(stored_object(unit.on[baseline].object, project.workspace().store()));
  const auto source =
      project.build(baseline).copy /
      project.workspace().in_copy(std::filesystem::path(unit.folder) / unit.on[baseline].source);
  if (unit.language() == Language::fortran && std::filesystem::exists(source)) {
    static const Pattern defines(R"(^\s*module\s+\K\w+(?=\s*(!|$)))");
    static const Pattern uses(R"(^\s*use\b(.*::)?\s*\K\w+)");
    for (const auto& line : split(lower_case(read_binary(source)), "\r\n")) {
      for (const auto& [pattern, names] :
           {std::pair{&defines, &symbols.defined}, {&uses, &symbols.needed}}) {
        if (const auto name = pattern->find(line)) {
          names->insert("module " + std::string(*name));
        }
      }
    }
  }
  return symbols;
}

/// The unit's own source first. One that holds the main program is of no use to another.
Words sources_needed(const Project& project, std::size_t first) {
  std::map<std::size_t, Symbols> interfaces;
  std::map<std::string, std::size_t> providers;
  for (const auto index : project.used_units()) {
    const Symbols& symbols = interfaces[index] = interface_of(project, project.units()[index]);
    for (const auto& name :
         symbols.defined.contains("main") ? std::set<std::string>{} : symbols.defined) {
      providers.emplace(name, index);
    }
  }
  std::vector<std::size_t> units{first};
  Words sources;
  for (std::size_t next = 0; next < units.size(); ++next) {
    add_once(sources, project.units()[units[next]].name);
    for (const auto& name : interfaces[units[next]].needed) {
      if (providers.contains(name)) {
        add_once(units, providers.at(name));
      }
    }
  }
  return sources;
}

}  // namespace

std::string audit_command_for(const Project& project, std::size_t index,
                              const std::string& function) {
  const Unit& unit = project.units()[index];
  auto words =
      changed(changed({"audit"}, {sources_needed(project, index)}), {{"--function", function}});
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

}  // namespace ulpscope::bisect
