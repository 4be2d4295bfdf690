#include "device/host/build_plan.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <set>
#include <sstream>

#include "device/cache.h"
#include "device/includes.h"
#include "support/files.h"
#include "support/inputs.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

constexpr const char* header_list = "headers.d";
constexpr const char* library_list = "libraries.d";

bool begins_with(const fs::path& file, std::string_view mark) {
  std::string start(mark.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == mark;
}

/// Removes each `start` and what follows it, up to one of `ends`.
std::string without(std::string text, const std::string& start, std::string_view ends) {
  for (auto at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
    text.erase(at, text.find_first_of(ends, at + start.size()) - at);
  }
  return text;
}

/// A file may be named by a whole word, or as in @flags, -Tscript, -fplugin=a.so and -Wl,-T,script.
std::string state_of_files_in(const std::string& word) {
  auto names = split(word, "@=,");
  names.insert(names.end(), {word, word.starts_with("-T") ? word.substr(2) : ""});
  std::string state;
  for (const auto& name : std::set(names.begin(), names.end())) {
    state += file_stamp(name);
  }
  return state;
}

Strings words_in(const std::string& step) {
  Strings words;
  std::istringstream line(step);
  for (std::string word; line >> std::quoted(word);) {
    words.push_back(word);
  }
  return words;
}

/// GCC's account names collect2, which seeks the linker in COMPILER_PATH and then in PATH.
std::vector<fs::path> programs_of(const Strings& step, const Strings& compiler_path) {
  std::vector programs{find_program(step.front())};
  if (step.front().ends_with("/collect2")) {
    std::string linker = "ld";
    for (const auto& word : step) {
      if (word.starts_with("-fuse-ld=")) {
        linker = "ld." + word.substr(word.find('=') + 1);
      }
    }
    programs.push_back(find_program(linker));
    for (const auto& folder : compiler_path) {
      programs.push_back(fs::path(folder) / linker);
    }
  }
  return programs;
}

std::string unescaped(std::string_view name) {
  std::string plain;
  for (; !name.empty(); name.remove_prefix(1)) {
    if (name.starts_with("\\ ") || name.starts_with("\\#") || name.starts_with("$$")) {
      name.remove_prefix(1);
    }
    plain += name.front();
  }
  return plain;
}

/// From the empty rule that a list for make has for each file. Some linkers escape no name there.
std::optional<std::set<fs::path>> files_listed(const fs::path& list) {
  std::error_code missing;
  bool is_complete = fs::exists(list, missing);
  std::set<fs::path> files;
  for (auto& line : split(is_complete ? read_file(list) : "", "\n")) {
    if (line.ends_with(':') && line.find(list.parent_path().filename()) == std::string::npos) {
      line.pop_back();
      const fs::path file = fs::exists(line, missing) ? line : unescaped(line);
      is_complete = is_complete && fs::is_regular_file(file, missing);
      note_input(file);
      files.insert(file);
    }
  }
  return is_complete ? std::optional(files) : std::nullopt;
}

std::optional<std::vector<fs::path>> folders_searched(std::string_view search_list) {
  const auto start = search_list.find("search starts here:");
  const auto end = search_list.find("End of search list.", start);
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  std::vector<fs::path> folders;
  for (const auto& line : split(search_list.substr(start, end - start), "\n")) {
    if (line.starts_with(' ')) {
      folders.emplace_back(line.substr(1));
    }
  }
  return folders;
}

/// Each name by which a header may have been found, in each of the folders.
void add_header_places(const std::set<fs::path>& headers, const std::vector<fs::path>& folders,
                       std::set<std::string>& places) {
  std::error_code ignored;
  std::set<std::string> roots;
  for (const auto& folder : folders) {
    roots.insert(fs::weakly_canonical(fs::absolute(folder, ignored), ignored) / "");
    roots.insert((folder / "").lexically_normal());
    roots.insert(folder / "");
  }
  for (const auto& header : headers) {
    places.insert(header);
    std::set<std::string> names{header.is_relative() ? header : header.filename()};
    for (const auto& root : roots) {
      if (header.native().starts_with(root)) {
        names.insert(header.native().substr(root.size()));
      }
    }
    for (const auto& name : names) {
      for (const auto& folder : folders) {
        places.insert(folder / name);
      }
    }
  }
}

/// The files that GNU ld or gold sought, as they tell under --verbose. Other linkers tell nothing.
std::set<std::string> places_tried(std::string_view linker_output) {
  std::set<std::string> places;
  for (const auto& line : split(linker_output, "\n")) {
    constexpr std::string_view attempt = "ttempt to open ";
    constexpr std::string_view script = "cannot find script file ";
    if (const auto start = line.find(attempt); start != std::string::npos) {
      const auto rest = line.substr(start + attempt.size());
      places.insert(rest.substr(0, rest.rfind(' ')));
    } else if (line.starts_with(script)) {
      places.insert(line.substr(script.size()));
    }
  }
  return places;
}

}  // namespace

Strings BuildPlan::listing_options(const fs::path& scratch, bool links) {
  Strings options{"-MD", "-MP", "-MF", scratch / header_list};
  if (links) {
    options.insert(options.end(), {"-Wl,--verbose", "-Xlinker", "--dependency-file", "-Xlinker",
                                   scratch / library_list});
  }
  return options;
}

BuildPlan::BuildPlan(std::string_view account, fs::path scratch) : scratch_(std::move(scratch)) {
  // Clang names the current folder, which matters only to debuggers.
  key_ = without(without_scratch(std::string(account), scratch_), "-compilation-dir=", "\"");
  key_ += environment_variable("LD_RUN_PATH");  // The linker reads this by itself.
  Strings compiler_path;
  bool hides_a_step = false;
  for (const auto& line : split(account, "\n")) {
    if (line.starts_with("COMPILER_PATH=")) {
      compiler_path = split(line.substr(line.find('=') + 1), ":");
    }
    const auto step = line.starts_with(' ') ? words_in(line) : Strings{};
    if (step.empty()) {
      continue;
    }
    for (const auto& program : programs_of(step, compiler_path)) {
      key_ += file_stamp(program);
      hides_a_step = hides_a_step || begins_with(program, "#!");
    }
    for (const auto& word : step) {
      hides_a_step = hides_a_step || word.starts_with('@');
      key_ += word.find(scratch_.filename()) == std::string::npos ? state_of_files_in(word) : "";
      words_.push_back(word);
    }
  }
  // With a second source among the flags, one list of headers would overwrite the other.
  const auto header_lists = std::ranges::count_if(
      words_, [](const std::string& word) { return word.ends_with(header_list); });
  if (words_.empty() || hides_a_step || header_lists > 1) {
    key_.clear();
  }
}

std::optional<Strings> BuildPlan::inputs(std::string_view search_list,
                                         std::string_view output) const {
  const auto read_if_planned = [&](const char* list) {
    const bool is_planned =
        std::ranges::any_of(words_, [&](const std::string& word) { return word.ends_with(list); });
    return is_planned ? files_listed(scratch_ / list) : std::set<fs::path>{};
  };
  const auto headers = read_if_planned(header_list);
  const auto libraries = read_if_planned(library_list);
  auto folders = folders_searched(search_list);
  auto places = places_tried(output);
  // Linkers do not list the members of a thin archive, which are files of their own.
  if (!headers || !libraries || !folders || (!libraries->empty() && places.empty()) ||
      std::ranges::any_of(*libraries, [](auto& file) { return begins_with(file, "!<thin>"); })) {
    return std::nullopt;
  }
  std::ranges::copy(include_folders(words_), std::back_inserter(*folders));
  add_header_places(*headers, *folders, places);
  places.insert(libraries->begin(), libraries->end());
  std::erase_if(places, [&](const std::string& place) {
    return place.find(scratch_.filename()) != std::string::npos;
  });
  return Strings(places.begin(), places.end());
}

std::string state_of_command(const Strings& program, const Strings& words) {
  std::string state;
  for (const auto& word : words) {
    state += state_of_files_in(word);
  }
  for (const auto& word : program) {
    const auto file = find_program(word);
    state += file_stamp(file);
    if (!begins_with(file, "#!")) {
      continue;
    }
    const auto script = read_file(file);
    std::set<std::string_view> settings;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view setting = *entry;
      const std::string name(setting.substr(0, setting.find('=')));
      if (script.find("$" + name) != std::string::npos ||
          script.find("${" + name) != std::string::npos) {
        settings.insert(setting);
      }
    }
    std::ranges::for_each(settings, [&](std::string_view setting) { state += setting; });
  }
  return state;
}

std::string without_scratch(std::string text, const fs::path& scratch) {
  return without(std::move(text), scratch, " \n\"'");
}

}  // namespace ulpscope
