#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/cuda_only.h"
#include "device/mode.h"
#include "device/module.h"

namespace ulpscope {

struct Routine;

enum class Origin : std::uint8_t { measured, modelled, exact };

/// What a model rests on: a comparison with the hardware itself, or documents and its neighbours.
enum class Evidence : std::uint8_t { none, hardware, documents };

struct TargetDescription {
  Origin origin = Origin::measured;
  Toolchain toolchain = Toolchain::none;
  std::string device{};
  std::string capability{};  // Of a GPU, such as "9.0".
  std::string driver{};
  std::string compiler{};
  std::vector<std::string> flags{};    // Those that decide the arithmetic, in order.
  std::vector<std::string> command{};  // The full command line.
  bool has_exception_flags = false;
  std::vector<const Format*> without_subnormals{};  // By an OpenCL device's own account.
  Evidence evidence = Evidence::none;
};

/// A platform with one set of flags.
class Target {
 public:
  virtual ~Target() = default;

  virtual const TargetDescription& description() const = 0;
  virtual bool supports(const Kernel& kernel) const = 0;

  /// Throws `Error` with the compiler's message if the kernels do not build.
  virtual std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const = 0;

  /// Throws as `compile` does, and `Unfaithful` for what this platform cannot do.
  virtual std::unique_ptr<Executable> compile_routine(const Routine& /*routine*/) const {
    throw Unfaithful("it cannot run CUDA's kernels, or functions that take structures");
  }

  /// The same target with `flags` appended: the control of an experiment.
  virtual std::unique_ptr<Target> with_flags(const std::vector<std::string>& flags) const = 0;

  /// What the canary must find in every module.
  virtual Expectation expectation() const = 0;
};

}  // namespace ulpscope
