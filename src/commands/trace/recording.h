#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "device/trace/log_format.h"

namespace ulpscope::trace {

/// What one launch, copy or memset did, in terms that do not depend on addresses or on the
/// allocations that it left alone.
struct Step {
  StepEntry entry{};  // Its texts are numbered as in the recording, and its threads from 0.
  std::uint32_t process = 0;
  std::uint64_t work = 0;  // A hash of its kind, name and shape.

  // These decide whether two steps agree.
  Digest change{};  // Of the words that it changed, before and after.
  Digest result{};  // Of the whole of each allocation that it changed.

  bool has_varied = false;  // Its kernel, when that was launched again from the same memory.

  // These only help to say why they do not.
  std::uint64_t allocations = 0;  // A bit for each that it reaches, shared by several.
  bool changes_host_memory = false;
  Digest inputs{};
  Digest from_host{};  // Of allocations that the host has written directly since their last step,
  Digest unseen{};     // and of those that something else has.
};

struct Relaunch {
  RelaunchEntry entry;
  std::vector<DifferenceEntry> differences;
};

struct SavedArray {
  std::string name;
  std::string format;  // Empty if it is not known.
  std::string bytes;
};

/// One run of the program.
struct Recording {
  std::vector<std::string> texts{""};
  std::vector<Step> steps{};  // In the order in which they were issued.
  std::vector<Relaunch> relaunches{};
  std::map<std::string, std::string> code{};  // By kernel.
  std::vector<SavedArray> saved{};
  std::vector<std::string> devices{};
  std::uint64_t refused_launches = 0;
  bool shares_memory_with_host = false;  // In a launch.
  bool has_stray_write = false;          // To managed or pinned memory that was not watched.
  bool has_tuner = false;                // Its trials are left out.
  std::vector<std::string> unobserved{};
  std::vector<std::string> failures{};  // Why it may lack its last steps.

  bool is_whole() const { return failures.empty(); }
  std::uint64_t launches() const;
  /// In one process, and besides those of libraries.
  bool has_several_threads() const;
  /// Sets each step's `work`.
  void identify_work();
};

/// From the logs in that folder. Throws if one is damaged.
Recording read_recording(const std::filesystem::path& folder);

}  // namespace ulpscope::trace
