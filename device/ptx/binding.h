#pragma once

#include <cstdlib>
#include <deque>
#include <memory>
#include <span>

#include "device/launch.h"
#include "device/ptx/program.h"

namespace ulpscope::ptx {

/// A launch's arguments and a program's variables, at the addresses that the program sees.
class Binding {
 public:
  struct Object {
    std::span<std::byte> bytes{};  // Empty for local memory.
    bool is_writable = false;
    std::optional<std::size_t> argument{};  // The one whose bytes these are.
  };

  /// Throws `Error` if the arguments do not fit the program's parameters, or no GPU would take the
  /// launch.
  Binding(const Program& program, const Launch& launch);

  /// The program's objects but the shared ones, and then the launch's arrays.
  const std::vector<Object>& objects() const { return objects_; }

  /// Of an input that is the same for all threads.
  std::uint64_t value_of(const LaunchInput& input) const;

 private:
  std::span<std::byte> keep(std::vector<std::byte> bytes) {
    return copies_.emplace_back(std::move(bytes));
  }

  const Launch& launch_;
  std::vector<Object> objects_;
  std::deque<std::vector<std::byte>> copies_;
  std::unique_ptr<void, void (*)(void*)> heap_{nullptr, std::free};
};

/// Throws `Error` if the grid, the block or the shared memory is beyond CUDA's limits.
void require_possible_launch(const Dimensions& grid, const Dimensions& block,
                             std::size_t shared_bytes);

}  // namespace ulpscope::ptx
