#include "src/commands/bisect/fix_lines.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/builds/folders.h"
#include "src/commands/common/replay.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

struct LanguageNames {
  Language language;
  const char* make_flags;
  const char* make_compiler;
  const char* cmake;
};

constexpr std::array language_names{LanguageNames{Language::c, "CFLAGS", "CC", "C"},
                                    LanguageNames{Language::cpp, "CXXFLAGS", "CXX", "CXX"},
                                    LanguageNames{Language::fortran, "FFLAGS", "FC", "Fortran"},
                                    LanguageNames{Language::cuda, "NVCCFLAGS", "NVCC", "CUDA"}};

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

std::string for_cmake(const std::string& text) { return escaped(text, "\"$\\", '\\'); }

/// Empty unless CMake built the unit.
std::string cmake_target_of(const Unit& unit) {
  static const Pattern target(R"(CMakeFiles/\K[^/]+(?=\.dir/))");
  return std::string(target.find(unit.on[variant].output).value_or(""));
}

class FixWriter {
 public:
  FixWriter(const Project& project, const std::vector<std::optional<std::size_t>>& units, Fix& fix)
      : project_(project), fix_(fix), link_flags_(project.last_link(variant).added) {
    for (std::size_t index = 0; index < units.size(); ++index) {
      const FileFix& change = fix.files[index];
      if (units[index]) {
        own_[*units[index]] = &change;
      } else {
        link_flags_ = changed(link_flags_, {change.add, change.remove});
      }
    }
  }

  void write() {
    std::ranges::for_each(language_names, [&](const auto& names) { write_language(names); });
    if (const auto unwanted = changed(project_.last_link(variant).added, {{}, link_flags_});
        !unwanted.empty()) {
      make_.push_back("# Link without " + for_make(unwanted) + ", and so without those variables.");
    }
    // nvcc's flags are for its kernels, and CMake links with the host's compiler.
    if (!link_flags_.empty() && project_.build(variant).target.is_cpu()) {
      make_.push_back("LDFLAGS += " + for_make(link_flags_));
      cmake_.push_back("add_link_options(\"" + for_cmake(join(link_flags_, ";")) + "\")");
    }
    if (make_by_folder_.size() == 1 && make_by_folder_.contains(".")) {
      make_ = changed(make_, {make_by_folder_.at(".")});
      make_by_folder_.clear();
    } else if (!make_by_folder_.empty()) {
      make_.insert(make_.begin(), "# In every Makefile:");
    }
    for (const auto& [folder, rules] : make_by_folder_) {
      make_ =
          changed(changed(make_, {{fmt::format("# In the Makefile of {}/:", folder)}}), {rules});
    }
    fix_.make = is_built_by_cmake_ ? Words{} : make_;
    for (const auto& [heading, lines] :
         {std::pair{"# After project():", &cmake_},
          {"# At the end of the top CMakeLists.txt:", &cmake_last_}}) {
      fix_.cmake = changed(fix_.cmake, {lines->empty() ? Words{} : changed({heading}, {*lines})});
    }
  }

 private:
  void write_language(const LanguageNames& names) {
    std::vector<std::size_t> units;
    std::ranges::copy_if(project_.used_units(), std::back_inserter(units), [&](auto index) {
      const Unit& unit = project_.units()[index];
      return unit.language() == names.language && !unit.is_opaque();
    });
    if (units.empty()) {
      return;
    }
    const auto& [first, second] = project_.units()[units.front()].on;
    if (first.program != second.program) {
      const auto compiler = for_make(second.program);
      make_.push_back(fmt::format("{} = {}", names.make_compiler, compiler));
      cmake_.push_back(
          fmt::format("# Configure with -DCMAKE_{}_COMPILER={}", names.cmake, compiler));
    }
    if (!second.added.empty()) {
      make_.push_back(fmt::format("{} += {}", names.make_flags, for_make(second.added)));
    }
    // CMake cannot take a flag away from one file, so such a flag is given to each of the others.
    Words general = second.added;
    for (const auto index : units) {
      general = changed(general, {{}, own_.contains(index) ? own_.at(index)->remove : Words{}});
    }
    if (!general.empty()) {
      cmake_.push_back(fmt::format("add_compile_options(\"$<$<COMPILE_LANGUAGE:{}>:{}>\")",
                                   names.cmake, for_cmake(join(general, ";"))));
    }
    std::map<std::pair<Words, std::string>, Words> files;  // By their flags and their target.
    for (const auto index : units) {
      const Unit& unit = project_.units()[index];
      auto flags = changed(second.added, {{}, general});
      is_built_by_cmake_ = is_built_by_cmake_ || !cmake_target_of(unit).empty();
      if (own_.contains(index)) {
        write_rule(unit, names.make_flags, *own_.at(index));
        flags = changed(flags, {own_.at(index)->add, own_.at(index)->remove});
      }
      if (!flags.empty()) {
        add_once(files[{flags, cmake_target_of(unit)}],
                 '"' + for_cmake(from_cmakes_top(unit)) + '"');
      }
    }
    for (const auto& [key, sources] : files) {
      cmake_last_.push_back(fmt::format(
          "set_source_files_properties({}{} PROPERTIES COMPILE_OPTIONS \"{}\")", join(sources, " "),
          key.second.empty() ? "" : " TARGET_DIRECTORY " + key.second,
          for_cmake(join(key.first, ";"))));
    }
  }

  std::string from_cmakes_top(const Unit& unit) const {
    const auto source = (fs::path(unit.folder) / unit.on[variant].source).lexically_normal();
    for (fs::path folder = unit.folder; folder.has_relative_path(); folder = folder.parent_path()) {
      const auto top = sources_of_build_folder(project_.build(variant).copy /
                                               project_.workspace().in_copy(folder));
      if (!top.empty()) {
        return source.lexically_relative(top);
      }
    }
    return unit.name;
  }

  void write_rule(const Unit& unit, const char* variable, const FileFix& change) {
    auto object = project_.workspace().as_original(unit.on[variant].output);
    Words& rules = make_by_folder_[project_.name_of(unit.folder, "/")];
    if (object.empty()) {
      add_once(rules, "# These need commands of their own, since one command compiles all files.");
      object = fs::path(unit.on[variant].source).replace_extension(".o");
    }
    object = escaped(escaped(object, "$", '$'), " #:", '\\');
    if (!change.remove.empty()) {
      rules.push_back(fmt::format("{0}: {1} := $(filter-out {2},$({1}))", object, variable,
                                  for_make(change.remove)));
    }
    if (!change.add.empty()) {
      rules.push_back(fmt::format("{}: {} += {}", object, variable, for_make(change.add)));
    }
  }

  const Project& project_;
  Fix& fix_;
  Words link_flags_;
  std::map<std::size_t, const FileFix*> own_;
  bool is_built_by_cmake_ = false;
  Words make_;
  std::map<std::string, Words> make_by_folder_;
  Words cmake_;
  Words cmake_last_;
};

}  // namespace

void write_fix_lines(const Project& project, const std::vector<std::optional<std::size_t>>& units,
                     Fix& fix) {
  FixWriter(project, units, fix).write();
}

}  // namespace ulpscope::bisect
