#pragma once

#include <string>
#include <string_view>

#include "support/error.h"

// What one side, CPU or GPU, cannot do of a user's code, and must not imitate.
namespace ulpscope {

/// The code is sound, but this target would compute something else than it says.
class Unfaithful : public Error {
 public:
  using Error::Error;
};

/// A CPU was to run functions that only CUDA has, with nothing allowed to stand in for them.
class NeedsIntrinsics : public Unfaithful {
 public:
  explicit NeedsIntrinsics(const std::string& names);

  /// Such as "__expf and __sinf".
  const char* names() const { return names_.what(); }

 private:
  std::runtime_error names_;  // Unlike a string, it is copied without throwing.
};

/// Throws `NeedsIntrinsics` if that is why a CPU's linker failed, as its `output` shows.
void throw_if_needs_intrinsics(std::string_view output);

/// What to do about a function that depends on the launch of its kernel.
inline constexpr std::string_view launch_advice =
    "ulpscope calls a function on its own, outside any launch of your kernel, so pass such values "
    "to it as parameters";

/// Whether a CPU compiler's error is about a name that only exists inside a launch.
bool names_part_of_launch(std::string_view error);

}  // namespace ulpscope
