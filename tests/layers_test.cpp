#include <gmock/gmock.h>

#include <map>
#include <set>

#include "support/files.h"
#include "support/text.h"

namespace ulpscope::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Strings = std::vector<std::string>;
using Tree = std::map<std::string, std::string>;              // Each file's text.
using Layers = std::map<std::string, std::set<std::string>>;  // The folders that each may use.

const Tree& our_tree() {
  static const Tree tree = [] {
    Tree all;
    for (const char* top :
         {"arrays", "device", "include", "library", "reference", "src", "support", "vectors"}) {
      for (const auto& entry : fs::recursive_directory_iterator(top)) {
        if (entry.path().extension() == ".h" || entry.path().extension() == ".cpp") {
          all[entry.path()] = read_file(entry.path());
        }
      }
    }
    return all;
  }();
  return tree;
}

/// A folder named detail counts as part of the one that holds it.
std::string folder_of(const std::string& file) {
  const auto folder = fs::path(file).parent_path();
  return folder.filename() == "detail" ? folder.parent_path() : folder;
}

Strings quoted_in(const std::string& cell) {
  const auto pieces = split(" " + cell, "`");
  Strings quoted;
  for (std::size_t index = 1; index < pieces.size(); index += 2) {
    quoted.push_back(pieces[index]);
  }
  return quoted;
}

/// Reads the table from the bottom up. A row can name only the folders met so far, so no table that
/// this accepts has a cycle.
Layers layers_in(const std::string& page) {
  const auto start = page.find("## Layers");
  auto lines = split(page.substr(start, page.find("\n## ", start) - start), "\n");
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("| `"); });
  Layers layers;
  Layers from_row_down;
  std::set<std::string> below;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const auto cells = split(*line, "|");
    const auto named = quoted_in(cells.at(2));
    std::set allowed(named.begin(), named.end());
    if (!std::ranges::includes(below, allowed)) {
      throw std::invalid_argument("a row names a folder that is not below it: " + *line);
    }
    if (trim(cells[2]).ends_with("below")) {
      const auto& more = named.empty() ? below : from_row_down.at(named.back());
      allowed.insert(more.begin(), more.end());
    }
    const auto folders = quoted_in(cells[0]);
    below.insert(folders.begin(), folders.end());
    for (const auto& folder : folders) {
      layers[folder] = allowed;
      from_row_down[folder] = below;
    }
  }
  return layers;
}

const Layers& our_layers() {
  static const Layers layers = layers_in(read_file("docs/architecture.md"));
  return layers;
}

/// Ours by their paths from the root, and others' as they are written.
Strings included_by(const Tree& tree, const std::string& file) {
  Strings names;
  for (const auto& line : split(tree.at(file), "\n")) {
    if (line.starts_with("#include ")) {
      const auto name = split(line, " \"<>").at(1);
      const Strings paths{"include/" + name, (fs::path(folder_of(file)) / name).lexically_normal()};
      const auto ours = std::ranges::find_if(paths, [&](auto& one) { return tree.contains(one); });
      names.push_back(ours == paths.end() ? name : *ours);
    }
  }
  return names;
}

Strings against_the_layers(const Tree& tree) {
  Strings faults;
  for (const auto& [file, text] : tree) {
    const auto layer = our_layers().find(folder_of(file));
    if (layer == our_layers().end()) {
      faults.push_back(file + " is in a folder that docs/architecture.md does not list");
      continue;
    }
    for (const auto& name : included_by(tree, file)) {
      if (tree.contains(name) && folder_of(name) != layer->first &&
          !layer->second.contains(folder_of(name))) {
        faults.push_back(file + " includes " + name);
      }
    }
  }
  return faults;
}

/// The files that `applies` to and that include, at any remove, a name that begins as one of
/// `banned`.
Strings reaching(const Tree& tree, const Strings& banned, bool (*applies)(const std::string&)) {
  std::map<std::string, std::string> found;
  const auto banned_in = [&](const auto& self, const std::string& file) -> std::string {
    if (std::ranges::any_of(banned, [&](auto& start) { return file.starts_with(start); })) {
      return file;
    }
    if (tree.contains(file) && found.try_emplace(file).second) {
      for (const auto& name : included_by(tree, file)) {
        found[file] = std::max(self(self, name), std::string(found[file]));
      }
    }
    return found[file];
  };
  Strings faults;
  for (const auto& [file, text] : tree) {
    if (const auto name = applies(file) ? banned_in(banned_in, file) : ""; !name.empty()) {
      faults.push_back(file + " reaches " + name);
    }
  }
  return faults;
}

Strings devices_that_know_mpfr(const Tree& tree) {
  return reaching(
      tree, {"mpfr.h", "reference/arithmetic.h", "reference/decimal.h", "reference/exact_sum.h"},
      [](const std::string& file) { return file.starts_with("device/"); });
}

/// Each of these adds seconds to every source that includes it, so only sources do, and the headers
/// that exist to serve those.
Strings heavy_headers(const Tree& tree) {
  return reaching(
      tree, {"nlohmann/", "boost/", "CLI/", "toml++/", "hdf5.h", "mpfr.h", "regex", "iostream"},
      [](const std::string& file) {
        const std::set<std::string> exempt{"src/arrays/hdf5_attributes.h",
                                           "src/arrays/hdf5_library.h",
                                           "src/api/default_state.h",
                                           "reference/arithmetic_apply.h",
                                           "reference/mpfr_bridge.h",
                                           "reference/precise.h",
                                           "reference/special_functions.h",
                                           "src/output/json_mapping.h",
                                           "src/commands/check/record/record_fields.h",
                                           "src/commands/common/record_fields.h",
                                           "src/commands/common/study_fields.h"};
        return file.ends_with(".h") && !exempt.contains(file);
      });
}

/// Kernels are programs of their own. Progress and warnings cannot wait for the end of a command.
Strings printing_outside_the_commands(const Tree& tree) {
  const std::set<std::string> exempt{"support/progress.cpp", "support/interrupt.cpp"};
  const std::set<std::string> printing{"stdout",    "stderr",      "std::cout", "std::cerr",
                                       "std::clog", "std::printf", "std::puts", "fmt::print"};
  Strings faults;
  for (const auto& [file, text] : tree) {
    if (folder_of(file) == "src/cli" || folder_of(file) == "device/kernels" ||
        exempt.contains(file)) {
      continue;
    }
    for (const auto& word : split(text, " \n(),;<")) {
      if (printing.contains(word)) {
        faults.push_back(file + " uses " + word);
      }
    }
  }
  return faults;
}

Tree with_line(const std::string& file, const std::string& line) {
  auto tree = our_tree();
  tree[file] += "\n" + line + "\n";
  return tree;
}

TEST(Layers, EveryIncludeFollowsTheTable) {
  ASSERT_GT(our_tree().size(), 500);
  EXPECT_THAT(against_the_layers(our_tree()), IsEmpty());
}

TEST(Layers, EveryFolderOfTheTableIsThere) {
  for (const auto& [folder, allowed] : our_layers()) {
    EXPECT_TRUE(fs::is_directory(folder)) << folder;
  }
}

TEST(Layers, AnIncludeUpwardOrSidewaysOrFromAnUnlistedFolderIsCaught) {
  for (const auto& [file, name] : {std::pair{"src/judge/judge.cpp", "src/commands/common/result.h"},
                                   {"src/commands/sweep/sweep.cpp", "src/commands/check/check.h"},
                                   {"src/commands/sweep/sweep.cpp", "src/program/ir/machine.h"},
                                   {"reference/format.cpp", "../support/text.h"},
                                   {"src/new/new.cpp", "support/text.h"}}) {
    EXPECT_THAT(against_the_layers(with_line(file, std::string("#include \"") + name + '"')),
                ElementsAre(HasSubstr(file)));
  }
}

TEST(Layers, ATableWithACycleIsRefused) {
  const std::string top = "## Layers\n| `a` | Job | `b` |\n";
  EXPECT_EQ(layers_in(top + "| `b` | Job | nothing |\n"), (Layers{{"a", {"b"}}, {"b", {}}}));
  EXPECT_THROW(layers_in(top + "| `b` | Job | `a` |\n"), std::invalid_argument);
}

TEST(Layers, DevicesNeverReachMpfr) {
  EXPECT_THAT(devices_that_know_mpfr(our_tree()), IsEmpty());
  EXPECT_THAT(
      devices_that_know_mpfr(with_line("device/mode.cpp", "#include \"reference/evaluate.h\"")),
      ElementsAre(HasSubstr("device/mode.cpp")));
}

TEST(Layers, HeavyHeadersStayOutOfOurs) {
  EXPECT_THAT(heavy_headers(our_tree()), IsEmpty());
  EXPECT_THAT(heavy_headers(with_line("src/cli/command_line.h",
                                      "#include \"src/commands/common/record_fields.h\"")),
              ElementsAre("src/cli/command_line.h reaches nlohmann/json.hpp"));
}

TEST(Layers, OnlyTheCommandLayerPrints) {
  EXPECT_THAT(printing_outside_the_commands(our_tree()), IsEmpty());
  EXPECT_THAT(printing_outside_the_commands(
                  with_line("src/commands/check/check.cpp", "std::fputs(a, stderr);")),
              ElementsAre("src/commands/check/check.cpp uses stderr"));
}

}  // namespace
}  // namespace ulpscope::test
