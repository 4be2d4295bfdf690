// Runs the threads of a kernel that is translated for a CPU. Each runs until it ends or must wait
// for others, and is called again when they have come.
#pragma once

#include <vector>

#include "bit_operations.h"
#include "host_formats.h"
#include "host_main.h"
#include "model_addresses.h"

namespace ulpscope_threads {

using namespace ulpscope_bits;

struct Thread {
  enum State { ready, ended, barrier, sync, shuffle, ballot, active };

  void wait(State how, int where, uint32_t first = 0, uint64_t second = 0, uint32_t third = 0) {
    state = how;
    place = where;
    mask = first;
    value = second;
    source = third % 32;
  }

  State state = ready;
  int place = 0;
  uint32_t mask = 0;  // At a barrier, whether this thread counts.
  uint64_t value = 0;
  uint32_t source = 0;
  uint32_t rank = 0;
  uint32_t index[3] = {};
  unsigned char* locals = nullptr;
};

struct Object {
  unsigned char* start;  // Null if each thread has its own.
  uint64_t offset;
  uint64_t bytes;
};

struct Block {
  uint32_t index[3];
  const uint64_t* inputs;
  std::vector<Object> shared;
  std::vector<Object> others;
};

// A compiler fuses no product with a sum across a branch, so these checks must not be inlined.
[[gnu::noinline, gnu::pure]] inline unsigned char* place_of(const Block& block,
                                                            const Thread& thread, uint64_t address,
                                                            uint64_t bytes) noexcept {
  using namespace ulpscope_addresses;
  const auto& objects = is_shared(address) ? block.shared : block.others;
  const uint64_t offset = offset_at(address);
  if (number_at(address) >= objects.size()) {
    abort();
  }
  const Object& object = objects[number_at(address)];
  if (offset > object.bytes || bytes > object.bytes - offset) {
    abort();
  }
  return (object.start != nullptr ? object.start : thread.locals) + object.offset + offset;
}

template <class T>
inline T load(const Block& block, const Thread& thread, uint64_t address) {
  T value;
  memcpy(&value, place_of(block, thread, address, sizeof value), sizeof value);
  return value;
}

template <class T>
inline void store(const Block& block, const Thread& thread, uint64_t address, T value) {
  memcpy(place_of(block, thread, address, sizeof value), &value, sizeof value);
}

// Lets one group of a warp's threads go on, if it is complete.
inline bool release_in_warp(Thread* warp, uint32_t count) {
  for (uint32_t lane = 0; lane < count; ++lane) {
    const Thread first = warp[lane];
    uint32_t live = 0;
    uint32_t present = 0;
    uint32_t ayes = 0;
    uint64_t values[32] = {};
    for (uint32_t other = 0; first.state > Thread::barrier && other < count; ++other) {
      const Thread& one = warp[other];
      const bool has_come = one.state == first.state && one.mask == first.mask &&
                            (one.place == first.place || one.state == Thread::sync);
      live |= uint32_t{one.state != Thread::ended} << other;
      present |= uint32_t{has_come} << other;
      ayes |= uint32_t{has_come && (one.value != 0 || one.state == Thread::active)} << other;
      values[other] = has_come ? one.value : 0;
    }
    if (present == 0 || (first.mask & live & ~present) != 0) {
      continue;
    }
    for (uint32_t other = 0; other < count; ++other) {
      if ((present >> other & 1) != 0) {
        warp[other].state = Thread::ready;
        warp[other].value = first.state == Thread::shuffle ? values[warp[other].source] : ayes;
      }
    }
    return true;
  }
  return false;
}

// No thread can run. Returns false if that is because all have ended.
inline bool release(std::vector<Thread>& threads) {
  bool has_released = false;
  for (size_t first = 0; first < threads.size(); first += 32) {
    const size_t left = threads.size() - first;
    has_released |= release_in_warp(&threads[first], left < 32 ? static_cast<uint32_t>(left) : 32);
  }
  if (has_released) {
    return true;
  }
  uint32_t count = 0;
  for (const Thread& one : threads) {
    count += one.state == Thread::barrier && one.mask != 0 ? 1 : 0;
    if (one.state > Thread::barrier) {
      abort();
    }
  }
  for (Thread& one : threads) {
    if (one.state == Thread::barrier) {
      one.state = Thread::ready;
      one.value = count;
      has_released = true;
    }
  }
  return has_released;
}

inline void set_index(uint32_t* index, uint64_t rank, const unsigned* sizes) {
  for (int axis = 0; axis < 3; ++axis) {
    index[axis] = static_cast<uint32_t>(rank % sizes[axis]);
    rank /= sizes[axis];
  }
}

// The arguments are the program's inputs, the size of each shared object, and then the other
// objects. A local one is a number with its offset in the upper half and its size in the lower.
template <class Registers>
void run_grid(const HostLaunch& launch, void (*run)(const Block&, Thread&, Registers&),
              int shared_count, size_t local_bytes) {
  const WorkerRequest& request = launch.request;
  Block block{{}, static_cast<const uint64_t*>(launch.array(0)), {}, {}};
  std::vector<std::vector<unsigned char>> shared(shared_count);
  for (int position = 1; position < request.argument_count; ++position) {
    const WorkerArgument& one = launch.argument(position);
    if (position <= shared_count) {
      shared[position - 1].resize(one.number);
      block.shared.push_back({shared[position - 1].data(), 0, one.number});
    } else if (one.kind == ArgumentKind::number) {
      block.others.push_back({nullptr, one.number >> 32, one.number & 0xffffffff});
    } else {
      block.others.push_back({static_cast<unsigned char*>(launch.array(position)), 0,
                              static_cast<uint64_t>(one.bytes)});
    }
  }
  std::vector<Thread> threads(size_t{request.block[0]} * request.block[1] * request.block[2]);
  std::vector<Registers> registers(threads.size());
  std::vector<unsigned char> locals(threads.size() * local_bytes);
  for (uint32_t rank = 0; rank < threads.size(); ++rank) {
    threads[rank].rank = rank;
    threads[rank].locals = locals.data() + rank * local_bytes;
    set_index(threads[rank].index, rank, request.block);
  }
  const uint64_t blocks = uint64_t{request.grid[0]} * request.grid[1] * request.grid[2];
  for (uint64_t rank = 0; rank < blocks; ++rank) {
    set_index(block.index, rank, request.grid);
    for (Thread& thread : threads) {
      thread.wait(Thread::ready, 0);
    }
    do {
      for (Thread& thread : threads) {
        if (thread.state == Thread::ready) {
          run(block, thread, registers[thread.rank]);
        }
      }
    } while (release(threads));
  }
}

}  // namespace ulpscope_threads
