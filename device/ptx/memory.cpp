#include "device/ptx/memory.h"

#include "device/ptx/lanes.h"
#include "support/error.h"

namespace ulpscope::ptx {
namespace {

struct Access {
  Access(const LaneOperands& operands, std::size_t lane)
      : address(lane_of<std::uint64_t>(operands.in[0], lane) + operands.step->number),
        bytes(operands.step->type.width / 8) {}

  Region region() const {
    return address >> offset_width > static_cast<std::uint64_t>(Region::local)
               ? Region::none
               : static_cast<Region>(address >> offset_width);
  }

  /// The place of `count` elements in `memory`.
  template <class Byte>
  Byte* in(std::span<Byte> memory, std::size_t count = 1) const {
    const auto offset = address - address_in(region());
    if (offset > memory.size() || count * bytes > memory.size() - offset ||
        (offset & (bytes - 1)) != 0) {
      throw Error("the code under test made an invalid or misaligned memory access");
    }
    return memory.data() + offset;
  }

  std::uint64_t address;
  std::size_t bytes;
};

/// Whether the lanes cover one stretch of the operands or results, laid out as a register is.
bool is_one_stretch(const LaneOperands& operands) {
  const Access first(operands, 0);
  if (first.bytes < 4 || first.region() == Region::local) {
    return false;
  }
  std::uint64_t strays = 0;
  auto expected = lane_of<std::uint64_t>(operands.in[0], 0);
  for (std::size_t lane = 0; lane < lanes; ++lane, expected += first.bytes) {
    strays |= lane_of<std::uint64_t>(operands.in[0], lane) ^ expected;
  }
  return strays == 0;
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

Memory::Memory(const Program& program, std::span<const std::byte> operands,
               std::span<std::byte> results)
    : program_(&program),
      operands_(operands),
      results_(results),
      local_(program.local_bytes * lanes) {}

std::span<std::byte> Memory::writable(Region region, std::size_t lane) {
  if (region == Region::variables) {
    throw Error("the model cannot run a write to a global variable, which all threads share");
  }
  if (region == Region::local) {
    return std::span(local_).subspan(lane * program_->local_bytes, program_->local_bytes);
  }
  return region == Region::results ? results_ : std::span<std::byte>();
}

std::span<const std::byte> Memory::readable(Region region, std::size_t lane) {
  if (region == Region::operands) {
    return operands_;
  }
  if (region == Region::variables) {
    return program_->variables;
  }
  return writable(region, lane);
}

void Memory::load(const LaneOperands& operands, const LaneMask* active) {
  if (active == nullptr && is_one_stretch(operands)) {
    const Access all(operands, 0);
    std::memcpy(operands.out, all.in(readable(all.region(), 0), lanes), lanes * all.bytes);
    return;
  }
  with_type(operands.step->type, [&](auto value) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (active == nullptr || (*active)[lane] != 0) {
        const Access one(operands, lane);
        std::memcpy(&value, one.in(readable(one.region(), lane)), sizeof value);
        set_lane(operands.out, lane, value);
      }
    }
  });
}

void Memory::store(const LaneOperands& operands, const LaneMask* active) {
  if (active == nullptr && is_one_stretch(operands)) {
    const Access all(operands, 0);
    std::memcpy(all.in(writable(all.region(), 0), lanes), operands.in[1], lanes * all.bytes);
    return;
  }
  with_type(operands.step->type, [&](auto value) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (active == nullptr || (*active)[lane] != 0) {
        const Access one(operands, lane);
        value = lane_of<decltype(value)>(operands.in[1], lane);
        std::memcpy(one.in(writable(one.region(), lane)), &value, sizeof value);
      }
    }
  });
}

}  // namespace ulpscope::ptx
