#include "src/commands/bisect/fix.h"

#include <algorithm>

#include "src/commands/common/replay.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

constexpr std::array make_variables{"CFLAGS", "CXXFLAGS", "FFLAGS", "NVCCFLAGS"};
constexpr std::array cmake_languages{"C", "CXX", "Fortran", "CUDA"};

std::string escaped(std::string_view text, std::string_view special, char mark) {
  std::string result;
  for (const char byte : text) {
    result += std::string(special.find(byte) == special.npos ? 0 : 1, mark) + byte;
  }
  return result;
}

std::string for_make(const Words& words) {
  return escaped(escaped(shell_words(words), "$", '$'), "#", '\\');
}

std::string for_cmake(const std::string& text) { return '"' + escaped(text, "\"$\\", '\\') + '"'; }

/// Writes a fix as lines for a Makefile and for a CMakeLists.txt.
class FixWriter {
 public:
  FixWriter(const Project& project, Fix& fix) : project_(project), fix_(fix) {}

  void write(const std::vector<Suspect>& suspects) {
    Words link_flags = project_.last_link(variant).added;
    for (std::size_t index = 0; index < suspects.size(); ++index) {
      const FileFix& change = fix_.files[index];
      if (suspects[index].is_link()) {
        link_flags = changed(link_flags, {change.add, change.remove});
      } else {
        own_[suspects[index].unit_index()] = &change;
      }
    }
    for (const Language language :
         {Language::c, Language::cpp, Language::fortran, Language::cuda}) {
      write_language(language);
    }
    if (link_flags != project_.last_link(variant).added) {
      fix_.make.emplace_back("# The link must not get the variables above.");
    }
    if (!link_flags.empty()) {
      fix_.make.push_back("LDFLAGS += " + for_make(link_flags));
      fix_.cmake.insert(fix_.cmake.begin(),
                        "add_link_options(" + for_cmake(join(link_flags, ";")) + ")");
    }
  }

 private:
  void write_language(Language language) {
    const auto* variable = make_variables.at(static_cast<int>(language));
    std::vector<std::size_t> units;
    std::ranges::copy_if(project_.suspects(), std::back_inserter(units), [&](auto index) {
      return project_.units()[index].language() == language;
    });
    if (units.empty()) {
      return;
    }
    const Words& added = project_.units()[units.front()].on[variant].added;
    if (!added.empty()) {
      fix_.make.push_back(fmt::format("{} += {}", variable, for_make(added)));
    }
    // CMake cannot take a flag away from one file, so such a flag is given to each of the others.
    Words not_for_all;
    for (const auto index : units) {
      not_for_all = changed(not_for_all, {own_.contains(index) ? own_.at(index)->remove : Words{}});
    }
    if (const auto general = changed(added, {{}, not_for_all}); !general.empty()) {
      const auto option =
          fmt::format("$<$<COMPILE_LANGUAGE:{}>:{}>",
                      cmake_languages.at(static_cast<int>(language)), join(general, ";"));
      fix_.cmake.insert(fix_.cmake.begin(),
                        "add_compile_options(\"" + escaped(option, "\"\\", '\\') + "\")");
    }
    std::map<Words, Words> files_by_flags;
    for (const auto index : units) {
      const Unit& unit = project_.units()[index];
      auto flags = changed(added, {{}, changed(added, {{}, not_for_all})});
      if (own_.contains(index)) {
        write_rule(unit, variable, *own_.at(index));
        flags = changed(flags, {own_.at(index)->add, own_.at(index)->remove});
      }
      if (!flags.empty()) {
        add_once(files_by_flags[flags], for_cmake(unit.name));
      }
    }
    for (const auto& [flags, files] : files_by_flags) {
      fix_.cmake.push_back(
          fmt::format("set_source_files_properties({} PROPERTIES COMPILE_OPTIONS {})",
                      join(files, " "), for_cmake(join(flags, ";"))));
    }
  }

  void write_rule(const Unit& unit, const char* variable, const FileFix& change) {
    auto object = project_.workspace().as_original(unit.on[variant].output);
    if (object.empty() || object.find("CMakeFiles/") != object.npos) {
      if (object.empty()) {
        add_once(fix_.make,
                 "# These need commands of their own, since one command compiles all files.");
      }
      object = std::filesystem::path(unit.name).replace_extension(".o");
    }
    object = escaped(escaped(object, "$", '$'), " #:", '\\');
    if (!change.remove.empty()) {
      fix_.make.push_back(fmt::format("{0}: {1} := $(filter-out {2},$({1}))", object, variable,
                                      for_make(change.remove)));
    }
    if (!change.add.empty()) {
      fix_.make.push_back(fmt::format("{}: {} += {}", object, variable, for_make(change.add)));
    }
  }

  const Project& project_;
  Fix& fix_;
  std::map<std::size_t, const FileFix*> own_;
};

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
    return {name, change->added, change->removed};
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
    Mix mix{variant};
    Fix fix;
    for (std::size_t index = 0; index < suspects.size(); ++index) {
      fix.files.push_back(
          apply(suspects[index], uses_remedies ? remedies[index].change : std::nullopt, mix));
    }
    fix.confirmed = !suspects.front().is_changed(trials.run(mix));
    if (fix.confirmed) {
      // Neither can give one file another compiler in a line.
      if (std::ranges::none_of(fix.files,
                               [](const FileFix& file) { return file.compiler.has_value(); })) {
        FixWriter(trials.project(), fix).write(suspects);
      }
      measure(trials, mix, fix);
      return fix;
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::bisect
