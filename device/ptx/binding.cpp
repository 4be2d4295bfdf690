#include "device/ptx/binding.h"

#include <algorithm>
#include <cstring>

#include "device/kernels/model_addresses.h"
#include "device/ptx/symbols.h"
#include "support/text.h"

namespace ulpscope::ptx {

void require_possible_launch(const Dimensions& grid, const Dimensions& block,
                             std::size_t shared_bytes) {
  if (block.x > 1024 || block.y > 1024 || block.z > 64 || block.count() == 0 ||
      block.count() > 1024) {
    throw Error("a block has from 1 to 1,024 threads, and at most 64 along z");
  }
  if (grid.x >= 1U << 31 || grid.y > 65535 || grid.z > 65535) {
    throw Error("a grid has at most 2^31 - 1 blocks along x, and 65,535 along y and z");
  }
  if (shared_bytes > max_shared_bytes) {
    throw Error("a block has at most {} bytes of shared memory", with_commas(max_shared_bytes));
  }
}

Binding::Binding(const Program& program, const Launch& launch)
    : launch_(launch), objects_(program.objects.size()) {
  require_possible_launch(launch.grid, launch.block, launch.shared_bytes);
  const auto& arguments = launch.arguments;
  std::vector<std::uint64_t> words(arguments.size());
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const Argument& one = arguments[position];
    if (one.kind == ArgumentKind::resident) {
      throw Error("a model has no memory that stays between launches");
    }
    words[position] = one.number;
    if (one.is_array() && one.variable.empty()) {
      one.write_if_counting();
      if (one.kind == ArgumentKind::zeroed_output) {
        std::ranges::fill(one.bytes, std::byte{0});
      }
      words[position] = ulpscope_addresses::of_other(objects_.size());
      objects_.push_back({one.bytes, one.is_returned(), position});
    }
  }
  launch.write_addresses(words);
  std::size_t count = 0;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (!arguments[position].is_parameter()) {
      continue;
    }
    const auto word = std::as_bytes(std::span(&words[position], 1));
    const auto bytes = arguments[position].kind == ArgumentKind::value
                           ? arguments[position].bytes
                           : keep({word.begin(), word.end()});
    if (count < program.parameter_bytes.size() && bytes.size() >= program.parameter_bytes[count]) {
      objects_[count] = {bytes, false, position};
    }
    ++count;
  }
  if (count != program.parameter_bytes.size() ||
      !std::ranges::all_of(std::span(objects_).first(count),
                           [](const Object& one) { return one.argument.has_value(); })) {
    throw Error("the arguments of {} do not fit its parameters", launch.entry);
  }
  for (std::size_t number = count; number < program.objects.size(); ++number) {
    const MemoryObject& variable = program.objects[number];
    if (variable.space == Space::local) {
      continue;
    }
    if (variable.space == Space::heap) {
      heap_.reset(std::calloc(variable.bytes, 1));  // Only the pages in use cost time.
      if (!heap_) {
        throw std::bad_alloc();
      }
      objects_[number] = {{static_cast<std::byte*>(heap_.get()), variable.bytes}, true};
      continue;
    }
    const auto given = std::ranges::find(arguments, variable.name, &Argument::variable);
    if (given != arguments.end() && given->bytes.size() == variable.bytes &&
        !variable.name.empty()) {
      const auto position = static_cast<std::size_t>(given - arguments.begin());
      objects_[number] = {given->bytes, given->is_returned() && variable.space == Space::global,
                          position};
    } else {
      // Cases must not depend on each other.
      objects_[number] = {keep(variable.initial),
                          variable.space == Space::global && launch.cases == 0};
    }
  }
}

std::uint64_t Binding::value_of(const LaunchInput& input) const {
  const auto along = [&](const Dimensions& sizes) {
    return std::array{sizes.x, sizes.y, sizes.z}.at(input.index);
  };
  switch (input.kind) {
    case LaunchInput::Kind::block_size:
      return along(launch_.block);
    case LaunchInput::Kind::grid_size:
      return along(launch_.grid);
    case LaunchInput::Kind::shared_bytes:
      return launch_.shared_bytes;
    case LaunchInput::Kind::parameter:
      break;
    default:
      return 0;
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, &objects_[input.index].bytes[input.offset], input.type.width / 8);
  const int unused = input.type.is_signed ? 64 - input.type.width : 0;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
}

}  // namespace ulpscope::ptx
