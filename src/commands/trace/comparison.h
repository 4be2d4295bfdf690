#pragma once

#include <optional>
#include <set>

#include "src/commands/trace/recording.h"

namespace ulpscope::trace {

/// How another run compares with the first. Steps go by their places in the recordings.
struct Comparison {
  /// Where the two runs first disagree. One of them may have no step there.
  struct Parting {
    std::optional<std::size_t> first;
    std::optional<std::size_t> other;
  };

  std::optional<Parting> parting{};
  std::size_t agreeing = 0;  // The first run's steps before that.
  bool was_reordered = false;
  /// The same steps wrote the same bits, but only if it does not count which thread made which.
  bool changed_threads = false;
  std::set<std::size_t> blurred{};  // Launches that agree only if all addresses count as equal.

  // Steps of the first run, up to the parting, at which data had come from elsewhere and differed.
  std::vector<std::size_t> host_data{};
  std::vector<std::size_t> unseen_data{};

  std::optional<bool> copies_to_host_differ{};  // Nothing if there are none.
};

/// With `any_launch`, two launches need only write the same.
enum class Likeness : std::uint8_t { same_thread, same_work, any_launch };

/// Steps agree if they are the same work and wrote the same. Each thread or stream must keep its
/// own order, but they may take turns differently. A run that was cut short may lack its last
/// steps.
Comparison compare(const Recording& first, const Recording& other,
                   Likeness likeness = Likeness::same_work);

/// What comes from the host may differ in its padding, so it counts only by its effects.
bool agree(const Step& a, const Step& b, Likeness likeness = Likeness::same_work);

/// Whether the runs launch and copy the same in some order, whatever that writes.
bool have_same_work(const Recording& first, const Recording& other);

}  // namespace ulpscope::trace
