#pragma once

#include <mutex>

#include "src/commands/bisect/builds/compiler_command.h"
#include "src/commands/bisect/builds/tree.h"
#include "support/files.h"

namespace ulpscope::bisect {

inline constexpr std::string_view in_copy_option = "--in-copy";

/// Makes this process the command that a `Workspace` asked for. Returns only by throwing.
[[noreturn]] void enter_copy(const Words& arguments);

/// A command to run in a copy of the project.
struct Errand {
  Words command;  // It may begin with NAME=VALUE settings.
  std::filesystem::path folder;
  std::filesystem::path out{};     // For standard output. Without it, that joins the messages.
  std::filesystem::path errors{};  // Where the messages are kept, if they are.
  double most_seconds = 0;         // These two are 0 for no limit.
  std::uintmax_t most_bytes = 0;
};

struct Ending {
  std::string failure;   // Empty on success.
  std::string messages;  // The end of what it wrote to standard error.
  double seconds = 0;
  double cpu_seconds = 0;
  bool was_cut_off = false;
};

/// The folder in which a search keeps its copies of the project, its objects and its runs.
///
/// Every copy appears to its commands at one and the same place, because builds write their paths
/// into what they make. Where Linux allows a mount namespace, that is the project's own place, and
/// several copies can work at once. Elsewhere each copy in turn is moved to a place of ours.
class Workspace {
 public:
  /// Takes up the folder of a stopped search if the `folders` and the `key` are what they were.
  Workspace(std::vector<std::filesystem::path> folders, const Words& key);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  /// Keeps the folder only after Ctrl-C.
  ~Workspace();

  const std::filesystem::path& top() const { return top_; }
  std::filesystem::path store() const { return top_ / "objects"; }
  bool has_mounts() const { return has_mounts_; }
  std::size_t count_sources() const;

  /// A new and empty folder, which commands may write in.
  std::filesystem::path scratch() const;

  /// Makes `copy` a new copy of the user's folders.
  void copy_project(const std::filesystem::path& copy) const;

  /// The first of the user's own files that is not as it was at the start; empty if there is none.
  std::string changed_original() const;

  bool is_copied(const std::filesystem::path& original) const;

  /// The links through which a command could write to data that is too large to copy.
  Words links_that_lead_out() const;

  /// The user's folders and other paths of theirs as commands see them, and back.
  Words seen_folders() const;
  std::string as_seen(std::string text) const;
  std::string as_original(std::string text) const;

  /// Where a path that commands see lies in a copy, relative to its top.
  std::filesystem::path in_copy(const std::filesystem::path& seen) const;

  /// The settings that load bisect_preload.c into a command.
  Words preloading() const;

  /// Those that also put our stand-in in the place of the programs that match `names`.
  Words standing_in(const std::string& names, const std::filesystem::path& orders) const;

  /// Any thread may call this, for a copy that no other is using.
  Ending run(const std::filesystem::path& copy, const Errand& errand) const;

 private:
  std::filesystem::path place() const { return top_ / "place"; }
  void find_other_names();
  void choose_top(const Words& key);
  void relocate(const std::filesystem::path& copy) const;
  Words launcher(const std::filesystem::path& copy, const std::filesystem::path& folder) const;

  std::vector<std::filesystem::path> folders_;
  std::vector<Tree> originals_;
  std::map<std::filesystem::path, std::filesystem::path> names_;  // Each with its real path.
  std::optional<TemporaryDirectory> temporary_;
  TemporaryDirectory tools_;  // LD_PRELOAD cannot name a path with a space, as the cache may have.
  std::filesystem::path top_;
  FileDescriptor lock_;
  bool has_mounts_ = false;
  mutable std::mutex place_mutex_;
};

/// The lines that best say why a command failed.
std::string complaint_in(const Ending& ending);

/// Runs a tool that needs no copy of the project, such as ar. Throws with its complaint.
void run_tool(const Words& command);

}  // namespace ulpscope::bisect
