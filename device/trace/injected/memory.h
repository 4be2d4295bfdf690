#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "device/kernels/trace_layout.h"
#include "device/trace/injected/driver.h"
#include "device/trace/log_format.h"

namespace ulpscope::trace {

struct Allocation {
  Address start;
  std::size_t bytes;
  MemoryKind kind;
  Handle context;   // With which it ends; null for a pool's memory and for a mapping.
  int device = -1;  // Of one without a context.
  /// Of a mapping of virtual memory. Neighbours with the same can hold one array between them.
  Address reservation = 0;
  Handle module = nullptr;  // Of a variable.
  std::string name{};
  bool is_registered = false;  // The program allocated it, and then had it pinned.
  bool may_hold_pointers = false;
  std::uint32_t number = 0;
  /// What it is known by in another run: its size, and its turn among its thread's of that size.
  std::uint64_t identity = 0;

  Address end() const { return start + bytes; }
  Range range() const { return {start, bytes}; }
};

std::vector<Range> ranges_of(const std::vector<Allocation*>& allocations);

/// Whether a byte is there for the CPU. The addresses of a GPU are reserved, but cannot be read.
bool host_can_read(Address address);

/// The memory that CUDA has given to the program.
class Memory {
 public:
  Memory();

  /// It replaces any that it overlaps.
  Allocation& add(Allocation allocation);

  template <class Condition>
  void remove_if(const Condition& condition) {
    version_ += std::erase_if(all_, [&](const auto& one) { return condition(one.second); });
  }
  void remove(Address start, std::size_t bytes);

  /// The one that holds that byte, or null.
  Allocation* find(Address address);

  /// The one that begins just after that byte, as an array does whose index starts at 1. Or null.
  Allocation* just_after(Address address);

  /// The allocation, and for a mapping all those that join it.
  std::vector<Allocation*> with_neighbours(Allocation& allocation);

  /// Whether a word lies where this process has its memory, be it the host's or CUDA's.
  bool is_address(std::uint64_t word);

  /// Whether a word lies in the heap of a program at a fixed address, among the ordinary integers.
  static bool is_in_low_heap(std::uint64_t word);

  std::map<Address, Allocation>& all() { return all_; }
  const std::array<Range, 3>& host_ranges() const { return host_; }
  /// Changes whenever the allocations do.
  std::uint64_t version() const { return version_; }

 private:
  void cover_mapping(Address start, std::size_t bytes);

  std::map<Address, Allocation> all_;
  std::unordered_map<std::uint64_t, std::uint64_t> turns_;  // By a hash of thread and size.
  std::array<Range, 3> host_{};
  std::uint32_t count_ = 0;
  std::uint64_t version_ = 1;
};

}  // namespace ulpscope::trace
