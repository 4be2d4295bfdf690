#include "src/commands/bisect/builds/folders.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/builds/tree.h"
#include "src/targets/choice.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

bool is_build_folder(const fs::path& folder) {
  return std::ranges::any_of(
      split("Makefile makefile GNUmakefile build.ninja CMakeLists.txt meson.build"),
      [&](const auto& name) { return fs::exists(folder / name); });
}

std::vector<fs::path> outermost(const std::set<fs::path>& paths) {
  std::vector<fs::path> folders;
  for (const auto& one : paths) {
    if (folders.empty() || !is_within(one, folders.back())) {
      folders.push_back(one);
    }
  }
  return folders;
}

bool is_small(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  const auto is_too_many = obstacle_in([&] {
    for (const auto& [name, entry] : list_tree(folder, 20'000)) {
      bytes += entry.bytes;
    }
  });
  return is_too_many.empty() && bytes <= 1024 * mebibyte;
}

/// A program that writes through such a link would reach the user's own files.
void add_linked_folders(std::set<fs::path>& wanted) {
  const auto temporary = fs::canonical(fs::temp_directory_path());
  for (const auto& folder : outermost(wanted)) {
    for (const auto& [name, entry] : list_tree(folder, most_project_files)) {
      const auto target =
          entry.type == fs::file_type::symlink ? writable_target_of(folder / name) : "";
      if (fs::is_directory(target) && !is_within(temporary, target) && !is_within(target, folder) &&
          is_small(target)) {
        wanted.insert(target);
      }
    }
  }
}

}  // namespace

fs::path sources_of_build_folder(const fs::path& folder) {
  static const Pattern sources(R"((?m)^CMAKE_HOME_DIRECTORY:\w+=\K.*)");
  const auto cache =
      fs::exists(folder / "CMakeCache.txt") ? read_file(folder / "CMakeCache.txt") : "";
  return sources.find(cache).value_or("");
}

fs::path writable_target_of(const fs::path& link) {
  std::error_code dangling;
  auto target = fs::canonical(link, dangling);
  const auto holds_it = [&](const std::string& folder) { return is_within(target, folder); };
  if (dangling || ::access(target.c_str(), W_OK) != 0 || kind_of(target) != Binary::none ||
      std::ranges::any_of(split("/usr /etc /dev /proc /sys /opt /nix"), holds_it)) {
    return {};
  }
  return target;
}

std::vector<fs::path> folders_to_copy(const fs::path& folder, const std::vector<Words>& commands,
                                      const Words& also_copied) {
  std::set<fs::path> wanted{folder};
  if (const auto sources = sources_of_build_folder(folder); fs::is_directory(sources)) {
    wanted.insert(fs::canonical(sources));
  }
  for (auto above = folder; above != above.parent_path() && above != environment_variable("HOME");
       above = above.parent_path()) {
    if (also_copied.empty() && fs::exists(above / ".git")) {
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
  add_linked_folders(wanted);
  return outermost(wanted);
}

}  // namespace ulpscope::bisect
