#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>

#include "src/commands/bisect/builds/project.h"
#include "src/commands/bisect/runs/outputs.h"

namespace ulpscope::bisect {

/// What makes a run another experiment, apart from its program.
struct Conditions {
  std::string repeat{};     // Any word that no earlier run of the program had.
  bool is_watched = false;  // Its programs and the files that it writes are noted.
  std::string clocks{};     // These two as bisect_preload.c reads them. They need `is_watched`.
  std::string arithmetic{};
};

struct RunPlan {
  Words command;
  Words outputs;  // Globs from the user's folder, or "-" and "stderr" for the streams.
  unsigned threads = 0;
  std::optional<double> timeout{};
};

/// Compiles, links and runs in copies of the project. Each of these is done once, also across a
/// stop. Any thread may use it.
class Trials {
 public:
  Trials(const Project& project, RunPlan plan);

  const Project& project() const { return project_; }

  /// Throws if the mix does not link.
  Outcome run(const Mix& mix, Conditions conditions = {});

  /// What the compiler writes for `compilation` among the files of `side`. Throws if it fails.
  std::string compile(const Unit& unit, Side side, const Compilation& compilation,
                      const char* stage, const Words& settings = {});

  /// The digest of the object for that unit and side, with other flags.
  std::string object_with(const Unit& unit, Side side, const FlagChange& change);

  /// How many runs can go on at once, and how many other jobs.
  unsigned width() const { return runs_in_parallel_ ? threads_ : 1; }
  unsigned threads() const { return threads_; }
  void allow_parallel_runs(bool allowed) { runs_in_parallel_ = allowed; }

  /// From now on, a run is cut off if it takes far longer or prints far more than `usual`.
  void set_limits(const Outcome& usual);

  /// Begins a step of about so many runs on the progress line.
  void expect(const std::string& activity, std::uint64_t runs);
  void expect_more(std::uint64_t runs);

  std::uint64_t runs() const { return runs_; }
  std::uint64_t reused() const { return reused_; }

 private:
  void in_a_copy(Side side, const std::function<void(const std::filesystem::path&)>& work);
  std::unique_lock<std::mutex> turn_for(const std::string& key);
  Outcome observe(const Mix& mix, const Conditions& conditions, const std::filesystem::path& copy,
                  const std::filesystem::path& folder);
  void collect(const Tree& before, const std::filesystem::path& copy, bool is_watched,
               Outcome& outcome) const;

  const Project& project_;
  const Workspace& workspace_;
  RunPlan plan_;
  unsigned threads_;
  std::atomic<bool> runs_in_parallel_ = false;
  double most_seconds_;
  std::uintmax_t most_bytes_ = 0;
  std::mutex mutex_;
  std::mutex one_run_;
  std::condition_variable copy_is_free_;
  std::vector<std::filesystem::path> free_copies_;
  std::map<std::string, std::mutex> turns_;
  std::set<std::string> known_;
  std::atomic<std::uint64_t> runs_ = 0;
  std::atomic<std::uint64_t> reused_ = 0;
  std::atomic<std::int64_t> runs_expected_ = 0;
};

}  // namespace ulpscope::bisect
