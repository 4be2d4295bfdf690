#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "device/kernel.h"
#include "device/mode.h"

namespace ulpscope {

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

/// How long code under test may take over one batch: $ULPSCOPE_TIMEOUT seconds, or 60.
std::chrono::seconds answer_limit();

/// Compiled kernels. `run` may be called from several threads at once.
class Module {
 public:
  virtual ~Module() = default;

  /// Throws `Error` if the code under test crashes or hangs.
  virtual KernelOutput run(const Kernel& kernel, const Cases& cases, bool with_flags) = 0;

  /// A unary binary32 kernel's results for the encodings from `first` up.
  virtual void run_consecutive(const Kernel& kernel, std::uint32_t first,
                               std::span<std::uint32_t> results);

  /// Whether a model may mark some of the kernel's results as uncertain.
  virtual bool may_be_uncertain(const Kernel& /*kernel*/) const { return false; }

  /// Whether `run_judge` is there, as it is on a GPU.
  virtual bool has_judges() const { return false; }

  /// Runs the kernel's judge on `blocks` blocks, with `answer` zeroed first. Returns the seconds
  /// that the device took.
  virtual double run_judge(const Kernel& kernel, std::span<const std::byte> request,
                           std::size_t blocks, std::span<std::byte> answer);

  /// The vector routines of the C library that the compiler chose to call.
  virtual std::vector<std::string> vector_math() const { return {}; }

  /// The C library that the code runs with, such as "glibc 2.36". Empty unless it runs on a CPU.
  virtual std::string c_library() { return {}; }

  /// Of the compiled code and the libraries loaded with it. Empty if no compiler made the code.
  virtual std::string code_digest() { return {}; }
};

/// A platform with one set of flags.
class Target {
 public:
  virtual ~Target() = default;

  virtual const TargetDescription& description() const = 0;
  virtual bool supports(const Kernel& kernel) const = 0;

  /// Throws `Error` with the compiler's message if the kernels do not build.
  virtual std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const = 0;

  /// The same target with `flags` appended: the control of an experiment.
  virtual std::unique_ptr<Target> with_flags(const std::vector<std::string>& flags) const = 0;

  /// What the canary must find in every module.
  virtual Expectation expectation() const = 0;
};

}  // namespace ulpscope
