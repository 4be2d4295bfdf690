#pragma once

#include "src/commands/audit/routine/launch_inputs.h"
#include "src/program/routine/run/access_check.h"

namespace ulpscope::audit {

/// A thread of one version stopped the launch.
struct LaunchFault {
  std::size_t version;
  std::optional<ptx::ThreadFault::Facts> facts;  // Empty if it ran for too long.
};

/// One launch of every version on the model, with all its accesses watched.
struct Trial {
  LaunchShape shape;  // With the lengths and the shared memory that the launch needs.
  Draw draw;
  LaunchInputs inputs{};
  std::vector<routine::LaunchData> data{};  // By version, like the next.
  std::vector<routine::AccessReport> accesses{};
  std::optional<LaunchFault> fault{};  // If so, that version and later ones have no accesses.

  /// The flags of `ArgumentUse` that any of the slot's numbers has in that version.
  std::vector<std::vector<std::uint8_t>> slot_flags{};

  bool is_read(std::size_t slot) const {
    return has_flag(slot, routine::ArgumentUse::read_first | routine::ArgumentUse::updated_first);
  }
  bool is_written(std::size_t slot) const { return has_flag(slot, routine::ArgumentUse::written); }
  bool has_flag(std::size_t slot, int flags) const;
  std::uint64_t work() const;
};

inline constexpr std::uint64_t most_launch_work = std::uint64_t{1} << 37;

enum class Tried : std::uint8_t { all, only_kernels };

/// The arrays and the shared memory grow as far as the launch needs, unless the user gave their
/// sizes. `shape.lengths` may be empty, or hold a first guess.
Trial try_launch(const Setting& setting, LaunchShape shape, const Draw& draw,
                 std::uint64_t most_work = most_launch_work, Tried tried = Tried::all);

/// The same for these very inputs.
Trial try_inputs(const Setting& setting, const LaunchShape& shape, const Draw& draw,
                 LaunchInputs inputs);

/// In numbers, if the user or a type has given it.
std::optional<std::size_t> stated_length(const Setting& setting, const LaunchShape& shape,
                                         const Draw& draw, std::size_t slot);

/// The numbers up to the last that the version uses.
std::size_t used_length(const Setting& setting, const Trial& trial, std::size_t version,
                        std::size_t slot);

bool has_written(const Setting& setting, const Trial& trial, std::size_t version,
                 const Entry& entry);

/// The entries that all versions have and any of them writes.
std::vector<Entry> outputs_of(const Setting& setting, const Trial& trial);

/// Whether all versions write each of those.
bool do_all_write(const Setting& setting, const Trial& trial, std::span<const Entry> outputs);

}  // namespace ulpscope::audit
