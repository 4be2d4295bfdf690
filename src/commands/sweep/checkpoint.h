#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>

#include "device/kernels/sweep_summary.h"
#include "src/commands/sweep/record/record.h"

namespace ulpscope::sweep {

/// How far one function has come. It is finished once its outcome has results.
struct FunctionProgress {
  FunctionOutcome outcome;
  std::vector<std::vector<filter::BlockSummary>>
      summaries;  // For each target, of the first blocks.
};

// Summaries as a shard's record holds them, and back.
std::vector<std::vector<std::uint64_t>> words_of(
    const std::vector<std::vector<filter::BlockSummary>>& summaries);
std::vector<std::vector<filter::BlockSummary>> summaries_in(
    const std::vector<std::vector<std::uint64_t>>& words);

// A checkpoint file is this header as one line of JSON, then the entries' block summaries.
struct CheckpointEntry {
  std::string function;
  FunctionOutcome outcome;
  std::vector<std::uint64_t> blocks;  // For each target.
};

struct CheckpointHeader {
  int schema = record_schema;
  std::string command = "sweep checkpoint";
  std::string run;  // A fingerprint of the request, the machine and the compilers.
  std::string checksum;
  std::vector<CheckpointEntry> entries;
  std::optional<std::string> code{};  // A fingerprint of the compiled code and its libraries.
};

std::string header_as_line(const CheckpointHeader& header);
CheckpointHeader header_from_line(const std::string& line);

/// Keeps a sweep's progress on disk. Any thread may use it.
class Checkpoint {
 public:
  /// Without a `path` the file lives in the cache folder, under the name of the run. `code` is
  /// asked at each save, since a function may open libraries as it runs.
  Checkpoint(
      const std::string& path, std::string run,
      std::function<std::string()> code = [] { return ""; });

  /// Takes up what an earlier run left, if anything. Throws if that was another run, or is damaged.
  void resume();

  /// Throws if the first save would replace a file that is no checkpoint.
  void start_afresh() const;

  FunctionProgress progress_of(const std::string& function);

  /// Whether it is time to `update` with work in progress.
  bool is_due() const;
  void update(const std::string& function, FunctionProgress progress);

  /// A failure does not stop the sweep. For a file that the user named, it is said at once.
  void save();
  /// After a complete run: removes a file in the cache, and brings one that the user named up to
  /// date.
  void close();

  /// Amends the sweep's shortfalls if the last save failed and was needed.
  void report_failure(bool was_interrupted, std::vector<std::string>& shortfalls) const;

 private:
  void write();

  std::filesystem::path path_;
  bool was_named_;
  std::string run_;
  std::function<std::string()> code_;
  std::string failure_;  // Of the last save.
  mutable std::mutex mutex_;
  std::map<std::string, FunctionProgress> functions_;
  std::chrono::steady_clock::time_point last_saved_ = std::chrono::steady_clock::now();
};

}  // namespace ulpscope::sweep
