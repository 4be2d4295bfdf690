#include "device/launch.h"

#include <cstdlib>
#include <cstring>
#include <limits>

#include "support/process.h"

namespace ulpscope {
namespace {

/// Nothing writes to the bytes of an argument that is only sent.
std::span<std::byte> only_sent(std::span<const std::byte> bytes) {
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace

bool Argument::is_sent() const {
  return kind == ArgumentKind::value || kind == ArgumentKind::input ||
         kind == ArgumentKind::input_output;
}

std::size_t Argument::room() const {
  constexpr std::size_t page = 4096;
  static_assert(whole_vector_cases * sizeof(Bits) <= page);
  return (bytes.size() + 2 * page - 1) / page * page;
}

void Argument::write_if_counting() const {
  if (kind != ArgumentKind::counting) {
    return;
  }
  auto next = static_cast<std::uint32_t>(number);
  for (std::uint32_t& word :
       std::span(reinterpret_cast<std::uint32_t*>(bytes.data()), bytes.size() / sizeof next)) {
    word = next++;
  }
}

namespace argument {

Argument number(std::uint64_t value) { return {.kind = ArgumentKind::number, .number = value}; }

Argument value(std::span<const std::byte> bytes) { return {ArgumentKind::value, only_sent(bytes)}; }

Argument first_block() { return {ArgumentKind::first_block}; }

Argument resident(DeviceMemory& memory, std::size_t offset) {
  return {.kind = ArgumentKind::resident, .number = offset, .memory = &memory};
}

Argument input(std::span<const std::byte> bytes, const Format* format) {
  return {ArgumentKind::input, only_sent(bytes), format};
}

Argument counting(std::uint32_t first, std::span<std::uint32_t> room) {
  return {ArgumentKind::counting, std::as_writable_bytes(room), &f32, first};
}

Argument output(std::span<std::byte> bytes, const Format* format) {
  return {ArgumentKind::output, bytes, format};
}

Argument zeroed_output(std::span<std::byte> bytes, const Format* format) {
  return {ArgumentKind::zeroed_output, bytes, format};
}

Argument input_output(std::span<std::byte> bytes, const Format* format) {
  return {ArgumentKind::input_output, bytes, format};
}

}  // namespace argument

Dimensions Dimensions::of(std::size_t length) {
  if (length > std::numeric_limits<unsigned>::max()) {
    throw Error("no device can launch {} blocks or threads in one dimension", length);
  }
  return {static_cast<unsigned>(length)};
}

void Launch::write_addresses(std::span<const std::uint64_t> addresses) const {
  for (std::size_t array = 0; array < arguments.size(); ++array) {
    if (const auto& place = arguments[array].address_place) {
      std::memcpy(&arguments[place->argument].bytes[place->offset], &addresses[array],
                  sizeof(std::uint64_t));
    }
  }
}

std::chrono::seconds answer_limit() {
  const auto chosen = std::strtol(environment_variable("ULPSCOPE_TIMEOUT").c_str(), nullptr, 10);
  return std::chrono::seconds(chosen > 0 ? chosen : 60);
}

}  // namespace ulpscope
