#include "device/trace/injected/calls.h"

namespace ulpscope::trace {
namespace {

Handle current_context() {
  Handle context = nullptr;
  driver().current_context(&context);
  return context;
}

void add_filled(const Call& call, MemoryKind kind, std::size_t bytes) {
  Tracer& tracer = call.tracer;
  const Range range{*call.at<const Address*>(0), bytes};
  if (bytes == 0) {
    return;
  }
  if (kind == MemoryKind::pinned) {
    std::memset(reinterpret_cast<void*>(range.start), tracer.log.orders().filling, bytes);
  } else {
    tracer.watcher_of(current_context(), call.own).fill_now(range, tracer.log.orders().filling);
  }
  tracer.memory.add({range.start, bytes, kind, current_context()});
  if (host_can_write(kind)) {
    tracer.note_host_memory();
  }
}

void after_allocating(const Call& call) { add_filled(call, MemoryKind::device, call.at(1)); }
void after_allocating_managed(const Call& call) {
  add_filled(call, MemoryKind::managed, call.at(1));
}
void after_allocating_pinned(const Call& call) { add_filled(call, MemoryKind::pinned, call.at(1)); }

void after_allocating_rows(const Call& call) {
  add_filled(call, MemoryKind::device, *call.at<const std::size_t*>(1) * call.at(3));
}

/// In a capture, the memory is the graph's and does not exist yet.
void after_allocating_from_pool(const Call& call) {
  const Handle stream = call.stream_if_async(call.name == "cuMemAllocAsync" ? 2 : 3);
  Watcher* watcher = call.tracer.watcher_of_stream(stream, call.own);
  const Range range{*call.at<const Address*>(0), call.at(1)};
  if (watcher == nullptr || range.bytes == 0) {
    return;
  }
  int device = 0;
  driver().current_device(&device);
  watcher->enter(stream);
  check(driver().fill(range.start, call.tracer.log.orders().filling, range.bytes, stream),
        "to fill new memory");
  watcher->leave();
  call.tracer.memory.add({range.start, range.bytes, MemoryKind::device, nullptr, device});
}

void after_registering(const Call& call) {
  Address start = 0;
  if (driver().device_address(&start, call.at<void*>(0), 0) == 0) {
    call.tracer.memory.add({start, call.at(1), MemoryKind::pinned, current_context()})
        .is_registered = true;
  }
}

void before_freeing(const Call& call) {
  Tracer& tracer = call.tracer;
  Address start = call.at(0);
  if (call.name == "cuMemHostUnregister") {
    driver().device_address(&start, call.at<void*>(0), 0);
  }
  if (const Allocation* known = tracer.memory.find(start);
      known == nullptr || known->start != start) {
    return;
  }
  tracer.memory.remove(start, 1);
  if (!call.is_async()) {
    tracer.settle();
  } else if (Watcher* watcher = tracer.watcher_of_stream(call.stream_if_async(1), call.own)) {
    watcher->enter(call.stream_if_async(1));
    watcher->leave();
  }
}

void after_reserving(const Call& call) {
  auto& starts = call.tracer.reservations;
  const Address start = *call.at<const Address*>(0);
  starts.erase(starts.lower_bound(start), starts.lower_bound(start + call.at(1)));
  starts.insert(start);
}

void after_creating_block(const Call& call) {
  call.tracer.fresh_blocks.insert(*call.at<const std::uint64_t*>(0));
}

void after_mapping(const Call& call) {
  call.tracer.closed_mappings[call.at(0)] = {call.at(1),
                                             call.tracer.fresh_blocks.erase(call.at(3)) != 0};
}

void after_setting_access(const Call& call) {
  Tracer& tracer = call.tracer;
  int device = -1;
  driver().current_device(&device);
  auto& closed = tracer.closed_mappings;
  const Address end = call.at(0) + call.at(1);
  for (const auto& access : std::span(call.at<const cuda::Access*>(2), call.at(3))) {
    if (access.location != cuda::device_location || access.device != device) {
      continue;
    }
    if (access.rights != cuda::read_and_write) {
      tracer.settle();
      return tracer.memory.remove(call.at(0), call.at(1));
    }
    for (auto one = closed.lower_bound(call.at(0)); one != closed.end() && one->first < end;
         one = closed.erase(one)) {
      const Range range{one->first, one->second.bytes};
      if (one->second.is_fresh) {
        tracer.watcher_of(current_context(), call.own).fill_now(range, tracer.log.orders().filling);
      }
      const auto after = tracer.reservations.upper_bound(range.start);
      tracer.memory.add({range.start, range.bytes, MemoryKind::device, nullptr, device,
                         after == tracer.reservations.begin() ? 0 : *std::prev(after)});
    }
  }
}

void before_unmapping(const Call& call) {
  auto& closed = call.tracer.closed_mappings;
  closed.erase(closed.lower_bound(call.at(0)), closed.lower_bound(call.at(0) + call.at(1)));
  call.tracer.memory.remove(call.at(0), call.at(1));
  call.tracer.settle();
}

/// A program may end without its exit handlers, but hardly before it has waited for its results.
void after_waiting(const Call& call) { call.tracer.collect(); }

void before_ending_context(const Call& call) { call.tracer.settle(std::chrono::minutes(1)); }

}  // namespace

std::vector<Hook> memory_hooks() {
  return {
      {{"cuMemAlloc_v2"}, nullptr, after_allocating},
      {{"cuMemAllocPitch_v2"}, nullptr, after_allocating_rows},
      {{"cuMemAllocManaged"}, nullptr, after_allocating_managed},
      {{"cuMemAllocHost_v2", "cuMemHostAlloc"}, nullptr, after_allocating_pinned},
      {{"cuMemAllocAsync", "cuMemAllocFromPoolAsync"}, nullptr, after_allocating_from_pool},
      {{"cuMemHostRegister_v2"}, nullptr, after_registering},
      {{"cuMemFree_v2", "cuMemFreeHost", "cuMemFreeAsync", "cuMemHostUnregister",
        "cuIpcCloseMemHandle"},
       before_freeing},
      {{"cuMemAddressReserve"}, nullptr, after_reserving},
      {{"cuMemCreate"}, nullptr, after_creating_block},
      {{"cuMemMap"}, nullptr, after_mapping},
      {{"cuMemSetAccess"}, nullptr, after_setting_access},
      {{"cuMemUnmap"}, before_unmapping},
      {{"cuCtxSynchronize*", "cuStreamSynchronize", "cuEventSynchronize", "cuStreamQuery",
        "cuEventQuery"},
       nullptr,
       after_waiting},
      {{"cuCtxDestroy*", "cuDevicePrimaryCtxReset*", "cuDevicePrimaryCtxRelease*"},
       before_ending_context},
      {{"cuMemAlloc*"}, nullptr, name_as_unobserved},
  };
}

}  // namespace ulpscope::trace
