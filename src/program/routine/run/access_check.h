#pragma once

#include "src/program/routine/run/reading.h"

// Runs a routine on the model, and watches what each thread reads and writes.
namespace ulpscope::routine {

struct Access {
  std::uint64_t thread;  // Counted through the grid, block after block.
  ptx::SourceLine line;
  bool is_write;
};

/// Two threads use one address, one of them writes, and nothing puts them in order.
struct Race {
  Access first;
  Access second;
  std::string shared_variable;  // If it is empty, the address is in the argument.
  std::size_t argument;
  std::size_t offset;
  std::size_t bytes;  // Of the second access.
};

/// What a launch did with one argument.
class ArgumentUse {
 public:
  enum Flag : std::uint8_t { read_first = 1, updated_first = 2, written = 4 };

  std::uint8_t flags_at(std::size_t offset) const {
    return offset >> unit_bits < flags.size() ? flags[offset >> unit_bits] : 0;
  }

  int unit_bits = 2;    // Each entry below is for that power of two in bytes.
  std::size_t end = 0;  // Of the bytes that were read or written.
  /// `updated_first` is for a value whose first reader was an atomic operation.
  std::vector<std::uint8_t> flags;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> last_writes;  // The thread, and the step.
};

struct AccessReport {
  std::vector<std::uint8_t> has_run;  // For each step of `Reading::plain`.
  std::vector<ArgumentUse> arguments;
  std::optional<Race> race;
  /// The variables that are no arguments and are changed after they are read, each with a store.
  std::map<std::string, ptx::SourceLine> kept_state;
  bool has_sampled_races = false;  // Races were sought in only some of the blocks.
  bool are_blocks_linked = false;  // One uses an address that another has written.
  std::size_t shared_end = 0;      // Of the shared memory whose size the launch gives.
  std::uint64_t arithmetic = 0;  // Floating-point steps of all threads, with those of the library.
  std::uint64_t work = 0;        // As in `LaunchResult`.

  std::uint8_t flags_of(const Quantity& quantity, std::size_t index) const {
    return arguments[quantity.argument].flags_at(quantity.start + quantity.offset_of(index));
  }
  bool has_written(const Quantity& quantity, std::size_t index) const {
    return (flags_of(quantity, index) & ArgumentUse::written) != 0;
  }
  /// The last write of a number that has been written.
  Access writer_of(const Reading& reading, Element element) const;
};

/// Throws as `ptx::Machine::run` does.
AccessReport check_accesses(const Reading& reading, const LaunchData& data,
                            std::uint64_t most_work);

}  // namespace ulpscope::routine
