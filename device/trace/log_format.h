#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What passes between ulpscope and the library that it injects into a program. They share a folder
// with the orders, the kernels for each compute capability, and a log for each process.
namespace ulpscope::trace {

inline constexpr const char* folder_variable = "_ULPSCOPE_TRACE";
inline constexpr const char* orders_name = "orders";

constexpr std::uint64_t folded(std::uint64_t hash, std::uint64_t word) {
  hash = (hash + word + 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
  hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
  return hash ^ hash >> 31;
}

constexpr std::uint64_t hash_of_name(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) {
    hash = folded(hash, static_cast<unsigned char>(letter));
  }
  return hash;
}

struct Suspect {
  std::uint64_t name = 0;  // Its hash.
  std::uint64_t occurrence = 0;

  bool operator==(const Suspect&) const = default;
};

/// What is watched at every launch, besides the memory that its arguments lead to.
enum class Watch : std::uint8_t {
  nothing_more,
  gpu_memory,  // With managed memory.
  everything,  // With pinned memory too, which other threads often write meanwhile.
};

struct Orders {
  // Every process counts in these.
  std::uint64_t processes = 0;
  std::uint64_t steps = 0;
  std::uint64_t launches = 0;

  std::uint8_t filling = 0;      // Of new memory.
  std::uint8_t passed_over = 0;  // Counts as 0 in the digests of allocations.
  Watch watch = Watch::nothing_more;
  bool fills_shared = false;  // Before each launch.
  bool counts_nans = false;
  bool relaunches = false;
  std::uint64_t launch_to_save = 0;
  /// The steps whose call stacks are wanted, and which are launched again most often.
  std::array<Suspect, 2> suspects{};
  std::array<char, 4096> cupti{};
  std::array<char, 4096> types{};  // As --type gives them, a line for each.
};

struct LogHeader {
  std::uint64_t bytes;  // In use, with this header.
  std::uint64_t steps_begun;
};

enum class EntryKind : std::uint32_t {
  text,         // Numbered from 1. Number 0 is empty.
  device,       // The name of a GPU.
  failure,      // Why nothing more was observed.
  unobserved,   // Something that the program did.
  step,         // A StepEntry, and its BufferEntries.
  relaunch,     // A RelaunchEntry, and its DifferenceEntries.
  code,         // A CodeEntry, and a fat binary or PTX.
  saved,        // A SavedEntry, and its bytes.
  tuner,        // The number of a thread in which XLA times kernels on made-up data.
  stray_write,  // A launch wrote managed or pinned memory that was not watched.
};

/// Each entry starts at a multiple of 8 bytes.
struct EntryHeader {
  EntryKind kind;
  std::uint32_t bytes;
};

using TextNumber = std::uint32_t;

/// Addresses differ between runs, and data that only looks like an address does so in one run and
/// not in the other. So memory has three digests, and one that is equal is enough.
struct Digest {
  std::uint64_t exact = 0;
  std::uint64_t by_allocation = 0;  // An address counts as its allocation and its offset there.
  /// All that could be an address counts as one, as does a stale one that was partly overwritten.
  std::uint64_t without_addresses = 0;

  bool is_zero() const { return exact == 0 && by_allocation == 0 && without_addresses == 0; }
  bool matches(const Digest& other) const {
    return exact == other.exact || by_allocation == other.by_allocation;
  }
  bool resembles(const Digest& other) const {
    return matches(other) || without_addresses == other.without_addresses;
  }
};

template <class Operation>
Digest combined(const Digest& a, const Digest& b, const Operation& operation) {
  return {operation(a.exact, b.exact), operation(a.by_allocation, b.by_allocation),
          operation(a.without_addresses, b.without_addresses)};
}

/// Marks the number of a thread to which a library of Python, such as XLA, hands out work as it
/// likes.
inline constexpr std::uint32_t of_library = 1U << 23;

enum class StepKind : std::uint32_t { kernel, graph, copy_in, copy_out, copy, fill };

/// A call that has the GPU read or write memory.
struct StepEntry {
  StepKind kind;
  TextNumber name;           // A kernel's symbol. For a graph, a line for each of its kernels.
  std::uint64_t order;       // Among the steps of all processes.
  std::uint64_t launch;      // From 1, and 0 for a step that is no launch.
  std::uint64_t occurrence;  // Among this process's steps of that name, from 1.
  std::uint32_t thread;      // Threads that started later have higher numbers.
  std::uint32_t stream;
  TextNumber range;  // Of NVTX.
  TextNumber stack;  // A line for each call: a file, a tab and an address, or a line of Python.
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  std::uint64_t bytes;       // Copied or filled, or the dynamic shared memory of a kernel.
  std::uint64_t numbers;     // A hash of the arguments that are numbers,
  std::uint64_t structures;  // of those that may have padding,
  std::uint64_t offsets;     // of where in their allocations the pointers lead,
  std::uint64_t placement;   // and of which allocations those are.
  Digest copied;
  std::uint32_t nan_parameter;  // Through which a NaN was written, from 1.
  std::uint32_t infinity_parameter;
  bool has_types;          // Of all the memory that it can write.
  bool has_unseen_inputs;  // Such as a graph's calls of the host.
  bool was_refused;        // By the driver.
  bool prints;
  bool overlaps_host;  // An asynchronous copy of pinned memory, which the host may use too soon.
  /// It is given an address in the host's plain memory, and this GPU can use that. In a structure,
  /// the address may be only stale bytes.
  bool has_plain_address;
  bool may_start_early;  // Before the kernel before it has ended.
  /// It reaches managed or pinned memory, which other threads may have written.
  bool beside_threads;
  std::uint64_t code;  // A hash of the machine code.
};

enum class MemoryKind : std::uint8_t { device, variable, managed, pinned, foreign };

constexpr bool host_can_write(MemoryKind kind) {
  return kind == MemoryKind::managed || kind == MemoryKind::pinned;
}

/// An allocation that a step can reach.
struct BufferEntry {
  std::uint64_t identity;
  std::uint32_t allocation;
  MemoryKind kind;
  bool is_argument;  // If not, its place in the list means nothing.
  bool is_only_read;
  Digest before;
  Digest after;
};

/// A launch that was repeated from a copy of the same memory.
struct RelaunchEntry {
  std::uint64_t order;  // Of the step.
  TextNumber obstacle;  // If it could not be repeated.
  std::uint32_t launches;
  std::uint32_t results;          // Distinct ones.
  std::uint64_t differing_bytes;  // The most between two of them.
  bool lists_all_differences;
};

/// Eight bytes of two results.
struct DifferenceEntry {
  std::uint32_t parameter;  // That leads there, from 1.
  TextNumber type;
  std::uint64_t first;
  std::uint64_t second;
};

struct CodeEntry {
  TextNumber kernel;
};

struct SavedEntry {
  TextNumber name;
  TextNumber type;
};

inline constexpr std::uint64_t most_saved_bytes = 64 << 20;  // Of each array.

}  // namespace ulpscope::trace
