#pragma once

#include <array>
#include <set>

#include "src/commands/bisect/builds/building.h"

namespace ulpscope::bisect {

/// One source as both builds compiled it.
struct Unit {
  std::string name;    // The source's path from the user's folder.
  std::string folder;  // Where the compiler ran.
  std::array<Compilation, 2> on;

  Language language() const;

  /// Whether it is an object that differs between the builds, made by a tool with no stand-in.
  bool is_opaque() const { return on[baseline].program.empty(); }
};

/// A program to try, made of parts of both builds.
struct Mix {
  Side side =
      baseline;  // Whose files it runs among, and whose objects it has unless `objects` says.
  std::map<std::size_t, std::string> objects{};  // A digest for some units.
  Side link = side;
  FlagChange link_change{};
};

/// Two builds of one project, matched step by step.
class Project {
 public:
  /// `folder` is the user's own, as commands see it.
  Project(const Workspace& workspace, std::array<Build, 2> builds, std::filesystem::path folder);

  const Workspace& workspace() const { return workspace_; }
  const Build& build(Side side) const { return builds_[side]; }
  const std::filesystem::path& folder() const { return folder_; }
  const std::vector<Unit>& units() const { return units_; }

  /// Leaves out the programs that are not among those `started`, and the units that only they use.
  void narrow_to(const Words& started, const Words& loaded);

  /// The units that are part of the program and whose objects differ.
  std::vector<std::size_t> suspects() const;
  std::set<std::size_t> used_units() const;
  bool links_differ() const;
  bool commands_differ() const;
  /// Whether the run used something that the build made. A static program is taken on trust.
  bool was_used() const { return was_used_; }
  bool has_flag_starting(std::string_view start) const;
  const Linking& last_link(Side side) const;

  /// Programs that ran and binaries that were linked in, although no stand-in saw them being made.
  Words unseen() const;

  /// The sources and headers that the two builds generate with different contents.
  const Words& generated_differently() const { return generated_; }

  bool is_in_copy(const std::filesystem::path& seen) const;

  /// A source's path as the user would write it. `seen` may be relative to `from`.
  std::string name_of(const std::filesystem::path& seen, const std::filesystem::path& from) const;

  /// The same for equal programs.
  std::string key_of(const Mix& mix) const;

  /// Links again what `mix` changes, in `copy`, which holds the files of its side. Throws if that
  /// fails.
  void link(const Mix& mix, const std::filesystem::path& copy) const;

 private:
  struct Product {
    std::string folder;
    std::array<Linking, 2> on;
    std::array<std::vector<std::filesystem::path>, 2> places{};  // Of its copies, below the top.
    bool is_needed = true;
  };

  void match_steps();
  void find_places(Side side);
  void find_generated();
  void mark_inputs_needed();
  void add_opaque_units(const Product& product);
  Words link_line(const Product& product, Side side, const Mix& mix,
                  const std::map<std::size_t, std::string>& relinked,
                  const std::filesystem::path& scratch) const;

  const Workspace& workspace_;
  std::array<Build, 2> builds_;
  std::filesystem::path folder_;
  std::vector<Unit> units_;
  std::vector<Product> products_;
  std::array<std::map<std::string, std::size_t>, 2> unit_of_;  // By an object's digest.
  std::array<std::map<std::string, std::size_t>, 2> product_of_;
  std::array<std::set<std::string>, 2> seen_;  // All that the stand-ins made, matched or not.
  Words unseen_programs_;
  Words generated_;
  bool was_used_ = false;
};

}  // namespace ulpscope::bisect
