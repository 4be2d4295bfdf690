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
using Tree = std::map<std::string, std::string>;    // Each file's text.
using Layers = std::map<std::string, std::size_t>;  // Each folder's row, from the top.

const Tree& our_tree() {
  static const Tree tree = [] {
    Tree all;
    for (const char* top : {"device", "include", "reference", "src", "support", "vectors"}) {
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

std::string folder_of(const std::string& file) { return fs::path(file).parent_path(); }

Strings quoted_in(const std::string& cell) {
  const auto pieces = split(" " + cell, "`");
  Strings quoted;
  for (std::size_t index = 1; index < pieces.size(); index += 2) {
    quoted.push_back(pieces[index]);
  }
  return quoted;
}

const Layers& our_layers() {
  static const Layers layers = [] {
    const auto page = read_file("docs/architecture.md");
    const auto start = page.find("| Folder |");
    const auto rows = split(page.substr(start, page.find("\n\n", start) - start), "\n");
    Layers all;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      // The names after a row's first are that folder's neighbours.
      const auto names = quoted_in(split(rows[row], "|").at(0));
      for (const auto& name : names) {
        all[fs::path(names.front()).replace_filename(fs::path(name).filename())] = row;
      }
    }
    return all;
  }();
  return layers;
}

/// The folder of the table that holds `file`, at any depth. Empty if there is none.
std::string layer_of(const std::string& file) {
  fs::path folder = folder_of(file);
  while (!folder.empty() && !our_layers().contains(folder)) {
    folder = folder.parent_path();
  }
  return folder;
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
    const auto layer = layer_of(file);
    if (layer.empty()) {
      faults.push_back(file + " is in a folder that docs/architecture.md does not list");
      continue;
    }
    for (const auto& name : included_by(tree, file)) {
      if (tree.contains(name) && layer_of(name) != layer &&
          our_layers().at(layer_of(name)) <= our_layers().at(layer)) {
        faults.push_back(file + " includes " + name);
      }
    }
  }
  return faults;
}

/// Within one layer, no subfolder may lead back to itself through its neighbours.
Strings folders_in_a_cycle(const Tree& tree) {
  std::map<std::string, std::set<std::string>> uses;
  for (const auto& [file, text] : tree) {
    for (const auto& name : included_by(tree, file)) {
      const fs::path own = folder_of(file);
      const fs::path other = folder_of(name);
      if (tree.contains(name) && own != other && own.parent_path() == other.parent_path()) {
        uses[own].insert(other);
      }
    }
  }
  Strings faults;
  for (const auto& [middle, onward] : uses) {
    for (auto& [folder, used] : uses) {
      if (folder != middle && used.contains(middle)) {
        used.insert(onward.begin(), onward.end());
      }
    }
  }
  for (const auto& [folder, used] : uses) {
    if (used.contains(folder)) {
      faults.push_back(folder);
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
      tree,
      {"nlohmann/json.hpp", "boost/", "CLI/", "toml++/", "hdf5.h", "mpfr.h", "regex", "iostream"},
      [](const std::string& file) {
        const std::set<std::string> exempt{
            "src/arrays/hdf5_attributes.h", "src/arrays/hdf5_datasets.h",
            "src/arrays/hdf5_filters.h",    "src/arrays/hdf5_library.h",
            "src/api/default_state.h",      "reference/arithmetic_apply.h",
            "reference/mpfr_bridge.h",      "reference/precise.h",
            "reference/special_functions.h"};
        return file.ends_with(".h") && !exempt.contains(file);
      });
}

/// An engine that did any of this could not be called from another program. Kernels are programs of
/// their own.
Strings acting_as_a_program(const Tree& tree) {
  const std::set<std::string> banned{"stdout",    "stderr",      "std::cout", "std::cerr",
                                     "std::clog", "std::printf", "std::puts", "fmt::print",
                                     "std::exit", "std::_Exit",  "::_exit",   "std::signal",
                                     "sigaction", "::sigaction"};
  Strings faults;
  for (const auto& [file, text] : tree) {
    if (folder_of(file) == "src/cli" || folder_of(file) == "device/kernels") {
      continue;
    }
    for (const auto& word : split(text, " \n(),;<")) {
      if (banned.contains(word)) {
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
  for (const auto& [folder, row] : our_layers()) {
    EXPECT_TRUE(fs::is_directory(folder)) << folder;
  }
}

TEST(Layers, AnIncludeUpwardOrSidewaysOrFromAnUnlistedFolderIsCaught) {
  for (const auto& [file, name] :
       {std::pair{"src/judge/judge.cpp", "src/targets/platforms.h"},
        {"src/commands/sweep/sweep.cpp", "src/commands/check/check.h"},
        {"src/commands/sweep/sweep.cpp", "src/commands/audit/search/search.h"},
        {"reference/format.cpp", "../support/text.h"},
        {"src/new/new.cpp", "support/text.h"}}) {
    EXPECT_THAT(against_the_layers(with_line(file, std::string("#include \"") + name + '"')),
                ElementsAre(HasSubstr(file)));
  }
}

TEST(Layers, NeighbouringFoldersFormNoCycle) {
  EXPECT_THAT(folders_in_a_cycle(our_tree()), IsEmpty());
  EXPECT_THAT(folders_in_a_cycle(with_line("src/program/ir/machine.cpp",
                                           "#include \"src/program/replay/exact.h\"")),
              ElementsAre("src/program/ir", "src/program/replay"));
}

TEST(Layers, DevicesNeverReachMpfr) {
  EXPECT_THAT(devices_that_know_mpfr(our_tree()), IsEmpty());
  EXPECT_THAT(
      devices_that_know_mpfr(with_line("device/mode.cpp", "#include \"reference/evaluate.h\"")),
      ElementsAre(HasSubstr("device/mode.cpp")));
}

TEST(Layers, HeavyHeadersStayOutOfOurs) {
  EXPECT_THAT(heavy_headers(our_tree()), IsEmpty());
  EXPECT_THAT(heavy_headers(with_line("src/cli/command_line.h", "#include <nlohmann/json.hpp>")),
              ElementsAre("src/cli/command_line.h reaches nlohmann/json.hpp"));
}

TEST(Layers, OnlyTheCommandLinePrintsExitsOrHandlesSignals) {
  EXPECT_THAT(acting_as_a_program(our_tree()), IsEmpty());
  EXPECT_THAT(
      acting_as_a_program(with_line("src/commands/check/check.cpp", "std::fputs(a, stderr);")),
      ElementsAre("src/commands/check/check.cpp uses stderr"));
}

}  // namespace
}  // namespace ulpscope::test
