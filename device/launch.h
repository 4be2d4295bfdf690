#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/kernels/host_protocol.h"
#include "reference/rounding.h"
#include "support/error.h"

// The one thing that a platform does: it launches an entry of compiled code over a grid of threads.
namespace ulpscope {

/// Memory that stays on a device between launches. Copies begin at its start, and return the
/// seconds that they took.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  virtual double write(std::span<const std::byte> bytes) = 0;
  virtual double read(std::span<std::byte> bytes) = 0;
};

struct AddressPlace {
  std::size_t argument;
  std::size_t offset;
};

/// What a launch passes for one parameter. It refers to the caller's bytes, which a platform uses
/// in place if it can. Otherwise the platform copies inputs before the launch and outputs after it.
struct Argument {
  ArgumentKind kind;
  std::span<std::byte> bytes{};
  const Format* format = nullptr;  // Of an array's elements; null if they are structures.
  std::uint64_t number = 0;
  DeviceMemory* memory = nullptr;
  /// If not empty, the bytes are those of the code's own variable of this name.
  std::string variable{};
  /// If set, the array's address is written into the bytes of an earlier argument.
  std::optional<AddressPlace> address_place{};

  bool is_parameter() const { return variable.empty() && !address_place; }
  bool is_array() const { return kind >= ArgumentKind::input; }
  /// Whether the kernel sees what the caller put in `bytes`.
  bool is_sent() const;
  bool is_returned() const { return kind >= ArgumentKind::output; }

  /// What a device fills an array with if it gets no copy. A result that a kernel fails to write
  /// must not look like that of the launch before.
  unsigned char filling() const { return kind == ArgumentKind::zeroed_output ? 0 : 0xa5; }

  /// The room to give an array, in whole pages. A kernel may run on to the end of a vector or tile.
  std::size_t room() const;

  /// Writes the words of a counting argument into its `bytes`, and does nothing to any other.
  void write_if_counting() const;
};

namespace argument {

Argument number(std::uint64_t value);
/// Of any type, laid out as the kernel has it.
Argument value(std::span<const std::byte> bytes);
/// The kernel adds this to its block's number. A GPU that drives a display then runs the grid,
/// which must have one dimension, in pieces.
Argument first_block();
/// It must belong to the same device. Only CUDA takes an offset.
Argument resident(DeviceMemory& memory, std::size_t offset = 0);
Argument input(std::span<const std::byte> bytes, const Format* format = nullptr);
/// The binary32 encodings from `first` up. A platform that cannot make them as it goes writes them
/// into `room`, which may also be the output of a kernel whose threads each keep to their element.
Argument counting(std::uint32_t first, std::span<std::uint32_t> room);
Argument output(std::span<std::byte> bytes, const Format* format = nullptr);
Argument zeroed_output(std::span<std::byte> bytes, const Format* format = nullptr);
Argument input_output(std::span<std::byte> bytes, const Format* format = nullptr);

}  // namespace argument

struct Dimensions {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  /// Throws `Error` if no launch can be that long.
  static Dimensions of(std::size_t length);

  std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  /// The coordinates of the one of that rank, where x counts fastest.
  std::array<unsigned, 3> place_of(std::uint64_t rank) const {
    return {static_cast<unsigned>(rank % x), static_cast<unsigned>(rank / x % y),
            static_cast<unsigned>(rank / x / y)};
  }

  friend bool operator==(const Dimensions&, const Dimensions&) = default;
};

struct Launch {
  std::string entry;
  Dimensions grid{};   // In blocks.
  Dimensions block{};  // In threads.
  std::vector<Argument> arguments{};
  std::size_t shared_bytes = 0;  // Of each block, besides those that the kernel declares.

  /// The independent cases that it evaluates, if it has such. The result has notes on each.
  std::size_t cases = 0;
  Rounding rounding = Rounding::nearest;  // For a platform that keeps the mode in a register.
  bool with_flags = false;
  /// If not zero, a CPU or a model abandons a case that crashes or takes this long.
  double patience_seconds = 0;
  /// For the whole launch. Zero stands for `answer_limit`, and on CUDA for twenty times that.
  std::chrono::seconds limit{};
  /// Chooses among the orders in which a model's threads come to an atomic operation.
  std::uint64_t order = 0;

  /// Carries out each `address_place`, given the address of each argument.
  void write_addresses(std::span<const std::uint64_t> addresses) const;

  std::chrono::seconds limit_or(std::chrono::seconds usual) const {
    return limit.count() != 0 ? limit : usual;
  }
};

/// Each list has an entry for each case, or none if it was not asked for or the platform lacks it.
struct LaunchResult {
  double seconds = 0;  // By the device's own clock, without the copies. A model gives 0.
  std::vector<Flags> flags{};
  std::vector<std::uint8_t> endings{};    // A signal's number, or as in kernels/host_protocol.h.
  std::vector<std::uint8_t> uncertain{};  // Not zero where a model cannot predict the result.
  /// The same for each byte of each argument, if the launch has no cases and there are any such.
  std::vector<std::vector<std::uint8_t>> uncertain_bytes{};
  std::uint64_t work = 0;  // Of a model: about the instructions of all threads together.
};

/// How long code under test may take over one launch: $ULPSCOPE_TIMEOUT seconds, or 60.
std::chrono::seconds answer_limit();

/// A launch outlasted its limit.
class NoAnswer : public Error {
 public:
  explicit NoAnswer(std::chrono::seconds limit)
      : Error("the code under test gave no answer in {} s", limit.count()) {}
};

/// Compiled code, ready to run on one platform. Several threads may use it at once.
class Executable {
 public:
  virtual ~Executable() = default;

  /// Returns when the outputs are in place. Throws `Error` if the code crashes or the platform
  /// cannot run such a launch, and `NoAnswer` if it hangs.
  virtual LaunchResult run(const Launch& launch) = 0;

  /// Whether a model may mark some of that entry's results as uncertain.
  virtual bool may_be_uncertain(const std::string& /*entry*/) const { return false; }

  /// The vector routines of the C library that a CPU's compiler chose to call.
  virtual std::vector<std::string> vector_math() const { return {}; }

  /// The C library that a CPU runs the code with, such as "glibc 2.36".
  virtual std::string c_library() { return {}; }

  /// Of the code and the libraries that a CPU has loaded.
  virtual std::string loaded_digest() { return {}; }
};

/// A device that has memory of its own. It must outlive what it makes, unless it says otherwise.
/// Everything throws `Error` if the device fails.
class DeviceContext {
 public:
  virtual ~DeviceContext() = default;

  /// The code is in the platform's own form.
  virtual std::unique_ptr<Executable> load(const std::string& code) = 0;
  virtual std::unique_ptr<DeviceMemory> allocate(std::size_t bytes) = 0;

  /// Host memory to and from which copies are fastest, if there is such. Any other use of the
  /// device may overwrite it.
  virtual std::span<std::byte> staging() { return {}; }

  /// What the platform says of itself, in its own form.
  virtual std::string describe() { return {}; }
};

inline constexpr std::size_t staging_bytes = std::size_t{64} << 20;

}  // namespace ulpscope
