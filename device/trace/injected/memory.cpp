#include "device/trace/injected/memory.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>

#include "device/trace/injected/whereabouts.h"

namespace ulpscope::trace {
namespace {

constexpr Word gibibyte = Word{1} << 30;

}  // namespace

std::vector<Range> ranges_of(const std::vector<Allocation*>& allocations) {
  std::vector<Range> ranges;
  std::ranges::transform(allocations, std::back_inserter(ranges), &Allocation::range);
  return ranges;
}

bool host_can_read(Address address) {
  // A write from there fails where a load would stop the program.
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Failure("the program has as many files open as it may");
  }
  const bool is_read = ::write(ends[1], reinterpret_cast<const void*>(address), 1) == 1;
  ::close(ends[0]);
  ::close(ends[1]);
  return is_read;
}

Memory::Memory() {
  // The heap follows the program, and the mappings grow down from the loader.
  host_[0] = {::getauxval(AT_PHDR) - gibibyte, 16 * gibibyte};
  host_[1] = {::getauxval(AT_BASE) - 16 * gibibyte, 17 * gibibyte};
  host_[2] = {::getauxval(AT_RANDOM) - gibibyte, 2 * gibibyte};
  if (host_[0].start >> 48 != 0) {
    host_[0] = {};  // A program at a fixed address has its heap among the ordinary integers.
  }
}

void Memory::cover_mapping(Address start, std::size_t bytes) {
  Range& mappings = host_[1];
  const Word end = mappings.start + mappings.bytes;
  if (start + bytes < end && end - start < 1024 * gibibyte) {
    mappings.start = std::min(mappings.start, start - 4 * gibibyte);
    mappings.bytes = end - mappings.start;
  }
}

Allocation& Memory::add(Allocation allocation) {
  remove(allocation.start, allocation.bytes);
  cover_mapping(allocation.start, allocation.bytes);
  allocation.number = ++count_;
  const bool has_turn = allocation.kind != MemoryKind::foreign && allocation.module == nullptr &&
                        (thread_number() & of_library) == 0;
  const auto turn = has_turn ? ++turns_[folded(folded(0, thread_number()), allocation.bytes)] : 0;
  allocation.identity = folded(folded(hash_of_name(allocation.name), allocation.bytes), turn);
  ++version_;
  return all_[allocation.start] = allocation;
}

void Memory::remove(Address start, std::size_t bytes) {
  const Allocation* first = find(start);
  all_.erase(all_.lower_bound(first != nullptr ? first->start : start),
             all_.lower_bound(start + bytes));
  ++version_;
}

Allocation* Memory::find(Address address) {
  auto place = all_.upper_bound(address);
  return place != all_.begin() && address < (--place)->second.end() ? &place->second : nullptr;
}

Allocation* Memory::just_after(Address address) {
  constexpr Word widest_element = 32;
  const auto next = all_.upper_bound(address);
  return next != all_.end() && next->first - address <= widest_element &&
                 next->second.kind != MemoryKind::foreign
             ? &next->second
             : nullptr;
}

std::vector<Allocation*> Memory::with_neighbours(Allocation& allocation) {
  if (allocation.reservation == 0) {
    return {&allocation};
  }
  const auto mapping_at = [&](Address address) {
    Allocation* found = find(address);
    return found != nullptr && found->reservation == allocation.reservation ? found : nullptr;
  };
  Allocation* next = &allocation;
  while (Allocation* earlier = mapping_at(next->start - 1)) {
    next = earlier;
  }
  std::vector<Allocation*> joined;
  for (; next != nullptr; next = mapping_at(next->end())) {
    joined.push_back(next);
  }
  return joined;
}

bool Memory::is_in_low_heap(std::uint64_t word) {
  static const Word program = ::getauxval(AT_PHDR);
  return word >> 32 == 0 && word >= program && word < reinterpret_cast<Address>(::sbrk(0));
}

bool Memory::is_address(std::uint64_t word) {
  return word >> 48 == 0 && word >> 32 != 0 &&
         (std::ranges::any_of(host_, [&](Range one) { return word - one.start < one.bytes; }) ||
          find(word) != nullptr || find(word - 1) != nullptr);
}

}  // namespace ulpscope::trace
