#include <algorithm>

#include "device/trace/injected/calls.h"

namespace ulpscope::trace {
namespace {

struct Transfer {
  Range to;
  Range from;
};

bool is_on_gpu(Memory& memory, Address address) {
  if (const Allocation* known = memory.find(address)) {
    return known->kind != MemoryKind::pinned;
  }
  int type = 0;
  return driver().pointer_attribute(&type, cuda::pointer_memory_type, address) == 0 &&
         type == cuda::device_memory;
}

/// Whether the start of what the host copies has a pointer to the GPU's memory.
bool has_pointer(Memory& memory, Range host) {
  constexpr Word most_read = 1 << 14;
  for (Word offset = 0; offset + 8 <= std::min(host.bytes, most_read); offset += 8) {
    Word word = 0;
    std::memcpy(&word, reinterpret_cast<const void*>(host.start + offset), sizeof word);
    if (word >> 32 != 0 && word >> 48 == 0 && memory.find(word) != nullptr) {
      return true;
    }
  }
  return false;
}

/// Returns whether this GPU can read it. A variable is not known before a kernel of its module
/// runs.
bool reach(Tracer& tracer, const Step& step, Address address, bool is_only_read) {
  Allocation* known = tracer.memory.find(address);
  if (known == nullptr || known->kind == MemoryKind::foreign) {
    return true;
  }
  tracer.point_at(address, *known, true, is_only_read);
  return step.reach.has(*known);
}

void begin_copy(const Call& call, Handle stream, std::vector<Transfer> transfers,
                bool has_gaps = false) {
  Tracer& tracer = call.tracer;
  std::erase_if(transfers, [](const Transfer& one) { return one.to.bytes == 0; });
  std::set<StepKind> kinds;
  for (const auto& [to, from] : transfers) {
    const bool arrives = is_on_gpu(tracer.memory, to.start);
    if (is_on_gpu(tracer.memory, from.start)) {
      kinds.insert(arrives ? StepKind::copy : StepKind::copy_out);
    } else if (arrives) {
      kinds.insert(StepKind::copy_in);
    }
  }
  if (kinds.size() > 1) {
    return name_as_unobserved(call);
  }
  Step* step = kinds.empty() ? nullptr : tracer.begin(*kinds.begin(), stream, call.own);
  if (step == nullptr) {
    return;
  }
  const StepKind kind = step->entry.kind;
  step->copied_has_gaps = has_gaps;
  for (const auto& [to, from] : transfers) {
    step->entry.bytes += std::min(to.bytes, from.bytes);
    const Allocation* on_host =
        tracer.memory.find(kind == StepKind::copy_in ? from.start : to.start);
    step->entry.overlaps_host |=
        call.is_async() && on_host != nullptr && on_host->kind == MemoryKind::pinned;
    if (kind != StepKind::copy_out && reach(tracer, *step, to.start, false) &&
        kind == StepKind::copy_in) {
      step->copied.push_back(to);
      Allocation* known = tracer.memory.find(to.start);
      if (known != nullptr && !has_gaps && from.start != 0 && has_pointer(tracer.memory, from)) {
        known->may_hold_pointers = true;
      }
    }
  }
  for (const auto& [to, from] : transfers) {
    if (kind != StepKind::copy_in && reach(tracer, *step, from.start, true) &&
        kind == StepKind::copy_out) {
      step->copied.push_back(from);
    }
  }
  // The driver refuses a copy that leaves its allocation, and our kernel must not try it.
  std::erase_if(step->copied, [&](Range range) {
    Address start = 0;
    std::size_t bytes = 0;
    if (Allocation* known = tracer.memory.find(range.start)) {
      return range.start + range.bytes > tracer.memory.with_neighbours(*known).back()->end();
    }
    return driver().address_range(&start, &bytes, range.start) == 0 &&
           range.start + range.bytes > start + bytes;
  });
  constexpr std::array names{"copy to the GPU", "copy to the host", "copy on the GPU"};
  tracer.look_before(tracer.log.number_of(
      names.at(static_cast<std::size_t>(kind) - static_cast<std::size_t>(StepKind::copy_in))));
}

void before_copy(const Call& call) {
  begin_copy(call, call.stream_if_async(3), {{{call.at(0), call.at(2)}, {call.at(1), call.at(2)}}});
}

void before_peer_copy(const Call& call) {
  begin_copy(call, call.stream_if_async(5), {{{call.at(0), call.at(4)}, {call.at(2), call.at(4)}}});
}

void before_batch(const Call& call) {
  std::vector<Transfer> transfers;
  for (std::size_t index = 0; index < call.at(3); ++index) {
    const std::size_t bytes = call.at<const std::size_t*>(2)[index];
    transfers.push_back(
        {{call.at<const Address*>(0)[index], bytes}, {call.at<const Address*>(1)[index], bytes}});
  }
  begin_copy(call, call.stream_if_async(call.name.ends_with("_v2") ? 7 : 8), transfers);
}

void note_arrays(const Call& call) {
  call.tracer.log.say(EntryKind::unobserved, "the CUDA arrays behind textures and surfaces");
}

void begin_box_copy(const Call& call, const cuda::Copy3D& copy) {
  if (copy.from.memory == cuda::array_memory || copy.to.memory == cuda::array_memory) {
    return note_arrays(call);
  }
  const std::size_t bytes = copy.width * copy.height * copy.depth;
  const auto span_of = [&](const cuda::Side3D& side) {
    const Address base = side.memory == cuda::host_memory ? side.host : side.device;
    const std::size_t rows = (copy.depth - 1) * side.height + copy.height - 1;
    return Range{base + (side.z * side.height + side.y) * side.pitch + side.x,
                 bytes == 0 ? 0 : rows * side.pitch + copy.width};
  };
  const Transfer transfer{span_of(copy.to), span_of(copy.from)};
  begin_copy(call, call.stream_if_async(1), {transfer},
             transfer.to.bytes != bytes || transfer.from.bytes != bytes);
}

void before_2d_copy(const Call& call) {
  const auto& copy = *call.at<const cuda::Copy2D*>(0);
  const auto side_of = [](const cuda::Side2D& side) {
    return cuda::Side3D{side.x,     side.y,  0,          0, side.memory, side.host, side.device,
                        side.array, nullptr, side.pitch, 0};
  };
  begin_box_copy(call, {side_of(copy.from), side_of(copy.to), copy.width, copy.height, 1});
}

void before_3d_copy(const Call& call) { begin_box_copy(call, *call.at<const cuda::Copy3D*>(0)); }

void begin_fill(const Call& call, Handle stream, Address start, std::uint64_t value, Word bytes) {
  if (Step* step = call.tracer.begin(StepKind::fill, stream, call.own)) {
    step->entry.numbers = value;
    step->entry.bytes = bytes;
    reach(call.tracer, *step, start, false);
    call.tracer.look_before(call.tracer.log.number_of("memset"));
  }
}

void before_fill(const Call& call) {
  const bool has_rows = call.name.starts_with("cuMemsetD2D");
  const std::size_t place = has_rows ? 2 : 1;
  const int bits = std::atoi(&call.name[call.name.rfind('D') + 1]);
  const Word count = call.at(place + 1) * (has_rows ? call.at(4) : 1);
  begin_fill(call, call.stream_if_async(has_rows ? 5 : 3), call.at(0),
             call.at(place) & ((Word{1} << bits) - 1), count * bits / 8);
}

void before_writing_value(const Call& call) {
  const bool is_wide = call.name.find("64") != call.name.npos;
  begin_fill(call, call.stream_from(call.at<Handle>(0)), call.at(1),
             is_wide ? call.at(2) : call.at<std::uint32_t>(2), is_wide ? 8 : 4);
}

}  // namespace

std::vector<Hook> copy_hooks() {
  return {
      {{"cuMemcpy", "cuMemcpyAsync", "cuMemcpyHtoD_v2", "cuMemcpyHtoDAsync_v2", "cuMemcpyDtoH_v2",
        "cuMemcpyDtoHAsync_v2", "cuMemcpyDtoD_v2", "cuMemcpyDtoDAsync_v2"},
       before_copy},
      {{"cuMemcpyPeer", "cuMemcpyPeerAsync"}, before_peer_copy},
      {{"cuMemcpyBatchAsync", "cuMemcpyBatchAsync_v2"}, before_batch},
      {{"cuMemcpy2D_v2", "cuMemcpy2DUnaligned_v2", "cuMemcpy2DAsync_v2"}, before_2d_copy},
      {{"cuMemcpy3D_v2", "cuMemcpy3DAsync_v2", "cuMemcpy3DPeer", "cuMemcpy3DPeerAsync"},
       before_3d_copy},
      {{"cuMemsetD8_v2", "cuMemsetD16_v2", "cuMemsetD32_v2", "cuMemsetD8Async", "cuMemsetD16Async",
        "cuMemsetD32Async", "cuMemsetD2D8_v2", "cuMemsetD2D16_v2", "cuMemsetD2D32_v2",
        "cuMemsetD2D8Async", "cuMemsetD2D16Async", "cuMemsetD2D32Async"},
       before_fill},
      {{"cuStreamWriteValue*"}, before_writing_value},
      {{"cuArrayCreate*", "cuArray3DCreate*", "cuMipmappedArrayCreate", "cuSurfObjectCreate"},
       note_arrays},
      {{"cuMemcpy*", "cuMemset*", "cuStreamBatchMemOp*", "cuMemBatchDecompress*"},
       name_as_unobserved},
  };
}

}  // namespace ulpscope::trace
