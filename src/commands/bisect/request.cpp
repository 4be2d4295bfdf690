#include "src/commands/bisect/request.h"

#include <algorithm>
#include <set>

#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/builds/tree.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

/// Empty unless CMake has configured the folder for sources that are still there.
fs::path sources_of_build_folder(const fs::path& folder) {
  const auto cache =
      fs::exists(folder / "CMakeCache.txt") ? read_file(folder / "CMakeCache.txt") : "";
  const fs::path sources =
      Pattern(R"((?m)^CMAKE_HOME_DIRECTORY:\w+=\K.*)").find(cache).value_or("");
  return fs::is_directory(sources) ? fs::canonical(sources) : fs::path();
}

bool is_build_folder(const fs::path& folder) {
  return std::ranges::any_of(
      split("Makefile makefile GNUmakefile build.ninja CMakeLists.txt meson.build"),
      [&](const auto& name) { return fs::exists(folder / name); });
}

}  // namespace

Words words_of_command(const char* option, const std::string& text) {
  // Quotes and backslashes protect what a shell would act on.
  static const Pattern for_a_shell(
      R"(('[^']*'|\\.|"(\\.|[^"\\])*")(*SKIP)(*F)|[|&;<>`*]|\$[\w({]|(?<!\S)~)");
  if (const auto found = for_a_shell.find(text)) {
    throw Error(
        "{} starts one program, with no shell to act on '{}'; repeat --build for several "
        "commands, or write {} \"sh -c '...'\"",
        option, excerpt(*found), option);
  }
  auto words = split_words(text, Backslash::escapes);
  if (words.empty() || words.front() == "cd") {
    throw Error("{} needs a program to start, such as 'make -C src' or './model input'", option);
  }
  return words;
}

std::vector<fs::path> folders_to_copy(const fs::path& folder, const std::vector<Words>& commands,
                                      const Words& also_copied) {
  std::set<fs::path> wanted{folder, sources_of_build_folder(folder)};
  for (auto above = folder; above != above.parent_path() && above != environment_variable("HOME");
       above = above.parent_path()) {
    if (fs::exists(above / ".git")) {
      wanted.insert(above);
      break;
    }
  }
  for (const auto& name : also_copied) {
    if (!fs::is_directory(folder / name)) {
      throw Error("--copy {}: there is no such folder", name);
    }
    wanted.insert(fs::canonical(folder / name));
  }
  for (const auto& command : commands) {
    for (const auto& word : command) {
      std::error_code too_long;
      const auto name = Pattern(R"(^(-[BCS]|[-\w]+=)?\K(\.\.(/.*)?|/.*)$)").find(word).value_or("");
      auto path = (folder / name).lexically_normal();
      while (name.starts_with("..") && !fs::is_directory(path, too_long)) {
        path = path.parent_path();
      }
      if (name.starts_with("..") || (fs::is_directory(path, too_long) && is_build_folder(path))) {
        wanted.insert(fs::canonical(path));
      }
    }
  }
  std::vector<fs::path> folders;
  for (const auto& one : wanted) {
    if (!one.empty() && (folders.empty() || !is_within(one, folders.back()))) {
      folders.push_back(one);
    }
  }
  return folders;
}

Request full_request(const Options& options) {
  Request request = options.request;
  request.ignore = options.comparing.reading[0].ignore;
  request.only = options.comparing.only;
  request.skip = options.comparing.skip;
  for (const auto& [limit, pattern, value] : options.comparing.tolerances) {
    const std::string_view other = limit == &diff::Tolerance::abs ? "--abs" : "--rel";
    request.limits.push_back(fmt::format("{} {}{}",
                                         limit == &diff::Tolerance::max_ulp ? "--max-ulp" : other,
                                         pattern.empty() ? "" : pattern + "=", value));
  }
  return request;
}

}  // namespace ulpscope::bisect
