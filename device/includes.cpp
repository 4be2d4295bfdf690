#include "device/includes.h"

#include <algorithm>
#include <set>

#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

std::string read_headers(std::string_view text, const fs::path& beside,
                         std::vector<fs::path> folders, std::set<fs::path>& seen) {
  std::string digests;
  const auto searched = folders;
  folders.push_back(beside);
  for (const auto& line : split(text, "\r\n")) {
    const auto name = included_name(line.substr(line.starts_with("\xef\xbb\xbf") ? 3 : 0));
    for (const auto& folder : name ? folders : std::vector<fs::path>{}) {
      const auto path = folder / *name;
      std::error_code missing;
      if (fs::is_regular_file(path, missing) && seen.insert(fs::canonical(path)).second) {
        const auto header = read_file(path);
        digests += fingerprint(header) + read_headers(header, path.parent_path(), searched, seen);
      }
    }
  }
  return digests;
}

/// Whether each word "include" that may be part of a directive or of __has_include is followed by
/// the name of one of `sources`.
bool includes_only(std::string_view text, const std::vector<SourceFile>& sources) {
  constexpr std::string_view word = "include";
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const auto before = trim(text.substr(0, at));
    const auto rest =
        text.substr(std::min(text.find_first_not_of(" \t(", at + word.size()), text.size()));
    const auto is_named = [&](const SourceFile& source) {
      return rest.starts_with('"' + source.name + '"') || rest.starts_with('<' + source.name + '>');
    };
    // After # or its digraph, a comment, a continued line or __has.
    if (!before.empty() &&
        std::string_view("#:/\\_").find(before.back()) != std::string_view::npos &&
        std::ranges::none_of(sources, is_named)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::vector<std::string> option_values(const std::vector<std::string>& options,
                                       std::initializer_list<std::string_view> prefixes) {
  std::vector<std::string> values;
  for (std::size_t index = 0; index < options.size(); ++index) {
    for (const auto prefix : prefixes) {
      if (options[index] == prefix && index + 1 < options.size()) {
        values.push_back(options[index + 1]);
      } else if (options[index].starts_with(prefix)) {
        values.push_back(options[index].substr(prefix.size()));
      }
    }
  }
  return values;
}

std::vector<fs::path> include_folders(const std::vector<std::string>& options) {
  auto folders =
      option_values(options, {"-I", "-isystem", "-iquote", "-idirafter", "--include-path="});
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    std::ranges::move(split(environment_variable(variable), ":"), std::back_inserter(folders));
  }
  return {folders.begin(), folders.end()};
}

std::optional<std::string> included_name(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) {
    return std::nullopt;
  }
  const auto rest = trim(line.substr(line.find("include")).substr(sizeof "include" - 1));
  const auto name = rest.starts_with("_next") ? trim(rest.substr(sizeof "_next" - 1)) : rest;
  return name.starts_with('"') || name.starts_with('<')
             ? std::string(name.substr(1, name.find_first_of("\">", 1) - 1))
             : "";
}

std::string note_possible_headers(const std::vector<SourceFile>& sources,
                                  const std::vector<std::string>& options) {
  const auto folders = include_folders(options);
  std::set<fs::path> seen;
  std::string digests;
  for (const auto& name : option_values(options, {"-include", "-include=", "--pre-include="})) {
    digests += read_headers("#include \"" + name + "\"", ".", folders, seen);
  }
  for (const auto& source : sources) {
    digests += read_headers(source.text, ".", folders, seen);
  }
  return digests;
}

bool is_self_contained(const std::vector<SourceFile>& sources,
                       const std::vector<std::string>& options) {
  return option_values(options, {"-include", "--pre-include", "--preinclude", "-pch", "--pch",
                                 "-use-pch", "--use-pch"})
             .empty() &&
         std::ranges::all_of(sources, [&](const SourceFile& source) {
           return source.name != user_file_name || includes_only(source.text, sources);
         });
}

}  // namespace ulpscope
