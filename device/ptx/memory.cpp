#include "device/ptx/memory.h"

#include "device/kernels/model_addresses.h"
#include "device/ptx/lanes.h"

namespace ulpscope::ptx {
namespace {

const char* text_of(const ThreadFault::Facts& facts) {
  switch (facts.kind) {
    case ThreadFault::Kind::trap:
      return "the code under test trapped, or failed an assertion";
    case ThreadFault::Kind::beyond_model:
      return "the code under test called a function that a GPU does not have, or used up the heap";
    case ThreadFault::Kind::waits_in_vain:
      return "threads of the code under test wait for others that never join them";
    case ThreadFault::Kind::read_only:
      if (facts.view->object != nullptr && facts.view->space == Space::global) {
        return "the model cannot run a write to a global variable, which all threads share";
      }
      [[fallthrough]];
    default:
      return "the code under test made an invalid or misaligned memory access";
  }
}

template <class Work>
void with_type(const Type& type, const Work& work) {
  switch (type.width) {
    case 8:
      return type.is_signed ? work(std::int8_t{}) : work(std::uint8_t{});
    case 16:
      return type.is_signed ? work(std::int16_t{}) : work(std::uint16_t{});
    case 32:
      return work(std::uint32_t{});
    default:
      return work(std::uint64_t{});
  }
}

}  // namespace

ThreadFault::ThreadFault(const Facts& what) : Error("{}", text_of(what)), facts(what) {}

Memory::Memory(const Program& program, const Binding& binding, std::size_t shared_bytes,
               std::size_t lanes)
    : shared_count_(program.shared_objects.size()), local_(program.local_bytes * lanes) {
  for (const MemoryObject& object : program.shared_objects) {
    auto& bytes = shared_.emplace_back(object.bytes != 0 ? object.bytes : shared_bytes);
    views_.push_back({bytes.data(), bytes.size(), 0, true, Space::shared, &object});
  }
  for (const auto& [bytes, is_writable, argument] : binding.objects()) {
    const auto number = views_.size() - shared_count_;
    const MemoryObject* object =
        number < program.objects.size() ? &program.objects[number] : nullptr;
    const Space space = object != nullptr ? object->space : Space::global;
    if (space == Space::local) {
      views_.push_back({local_.data() + object->offset, object->bytes, program.local_bytes, true,
                        space, object});
    } else {
      views_.push_back({bytes.data(), bytes.size(), 0, is_writable, space, object, argument});
    }
  }
}

Memory::Place Memory::place_of(const LaneOperands& operands, std::size_t lane) const {
  using namespace ulpscope_addresses;
  const Step& step = *operands.step;
  const std::uint64_t address = lane_of<std::uint64_t>(operands.in[0], lane) + step.number;
  const std::size_t first = is_shared(address) ? 0 : shared_count_;
  const std::size_t count = is_shared(address) ? shared_count_ : views_.size() - shared_count_;
  const Place place{first + number_at(address), offset_at(address)};
  const std::size_t bytes = step.type.width / 8;
  const bool is_write = step.out == no_register;
  const MemoryView* view = number_at(address) < count ? &views_[place.view] : nullptr;
  auto kind = ThreadFault::Kind::outside;
  if (view != nullptr && place.offset <= view->bytes && bytes <= view->bytes - place.offset) {
    const std::size_t alignment = std::max<std::size_t>(bytes, step.alignment);
    const bool is_aligned = (place.offset & (alignment - 1)) == 0;
    if (is_aligned && (view->is_writable || !is_write)) {
      return place;
    }
    kind = is_aligned ? ThreadFault::Kind::read_only : ThreadFault::Kind::misaligned;
  }
  throw ThreadFault({kind, step.line, lane, 0, is_write,
                     view != nullptr ? std::optional(*view) : std::nullopt,
                     static_cast<std::int64_t>(place.offset), bytes});
}

std::byte* Memory::one_stretch(const LaneOperands& operands, const ActiveLanes& lanes) const {
  const std::size_t bytes = operands.step->type.width / 8;
  const auto [first, end] = lanes.range;
  const std::byte* addresses = operands.in[0];
  auto expected = lane_of<std::uint64_t>(addresses, first);
  if (lanes.mask != nullptr || bytes < 4 || end - first < warp_lanes ||
      operands.step->alignment != 1 ||
      lane_of<std::uint64_t>(addresses, end - 1) != expected + (end - 1 - first) * bytes) {
    return nullptr;
  }
  std::uint64_t strays = 0;
  for (std::size_t lane = first; lane < end; ++lane, expected += bytes) {
    strays |= lane_of<std::uint64_t>(addresses, lane) ^ expected;
  }
  const Place place = place_of(operands, first);
  const MemoryView& view = views_[place.view];
  const bool fits = (end - first) * bytes <= view.bytes - place.offset;
  return strays == 0 && fits && view.lane_stride == 0 ? view.start + place.offset : nullptr;
}

/// Neighbouring lanes nearly always use the same object, so it is sought only when they do not.
template <class Value, class Access>
void Memory::for_each_place(const LaneOperands& operands, const ActiveLanes& lanes,
                            const Access& access) const {
  const std::byte* const addresses = operands.in[0];
  const std::uint8_t* const mask = lanes.mask;
  const std::size_t end = lanes.range.end;
  const std::size_t misalignment =
      std::max<std::size_t>(sizeof(Value), operands.step->alignment) - 1;
  for (std::size_t lane = lanes.range.first; lane < end;) {
    if (!lanes.has(lane)) {
      ++lane;
      continue;
    }
    const Place place = place_of(operands, lane);
    std::byte* const start = views_[place.view].start;
    const std::size_t stride = views_[place.view].lane_stride;
    const std::size_t last = views_[place.view].bytes - sizeof(Value);
    const std::uint64_t origin = lane_of<std::uint64_t>(addresses, lane) - place.offset;
    for (; lane < end; ++lane) {
      const std::uint64_t offset = lane_of<std::uint64_t>(addresses, lane) - origin;
      if (mask != nullptr && mask[lane] == 0) {
        continue;
      }
      if (offset > last || (offset & misalignment) != 0) {
        break;
      }
      access(lane, start + lane * stride + offset);
    }
  }
}

void Memory::load(const LaneOperands& operands, const ActiveLanes& lanes) const {
  with_type(operands.step->type, [&]<class Value>(Value /*type*/) {
    const auto [first, end] = lanes.range;
    std::byte* const out = operands.out;
    if (const std::byte* all = one_stretch(operands, lanes)) {
      std::memcpy(out + first * sizeof(Value), all, (end - first) * sizeof(Value));
      return;
    }
    for_each_place<Value>(operands, lanes, [out](std::size_t lane, const std::byte* place) {
      Value value;
      std::memcpy(&value, place, sizeof value);
      set_lane(out, lane, value);
    });
  });
}

void Memory::store(const LaneOperands& operands, const ActiveLanes& lanes) const {
  with_type(operands.step->type, [&]<class Value>(Value /*type*/) {
    const auto [first, end] = lanes.range;
    const std::byte* const values = operands.in[1];
    if (std::byte* all = one_stretch(operands, lanes)) {
      std::memcpy(all, values + first * sizeof(Value), (end - first) * sizeof(Value));
      return;
    }
    for_each_place<Value>(operands, lanes, [values](std::size_t lane, std::byte* place) {
      const auto value = lane_of<Value>(values, lane);
      std::memcpy(place, &value, sizeof value);
    });
  });
}

}  // namespace ulpscope::ptx
