#pragma once

#include "device/kernel.h"
#include "device/launch.h"

// A `Kernel` is an entry with the parameters (count, operands, results). It is launched with a
// thread for each case, in blocks of `case_block` threads.
namespace ulpscope {

inline constexpr unsigned case_block = 128;

KernelOutput run_cases(Executable& executable, std::string entry, const Kernel& kernel,
                       const Cases& cases, bool with_flags);

/// Compiled kernels, on any platform. Several threads may use it at once.
class Module {
 public:
  using EntryName = std::string (*)(const Kernel&);

  /// `digest` is of the code, where the executable does not give one. With a `device`, the
  /// kernels' judges were compiled too, as they are for CUDA.
  Module(std::unique_ptr<Executable> executable, EntryName entry_of, std::string digest = "",
         std::shared_ptr<DeviceContext> device = nullptr);

  /// The same kernels, run by another executable.
  Module(const Module& like, std::unique_ptr<Executable> executable);

  Executable& executable() const { return *executable_; }

  /// Throws `Error` if the code under test crashes or hangs.
  KernelOutput run(const Kernel& kernel, const Cases& cases, bool with_flags) const {
    return run_cases(*executable_, entry_of_(kernel), kernel, cases, with_flags);
  }

  /// A unary binary32 kernel's results for the encodings from `first` up.
  void run_consecutive(const Kernel& kernel, std::uint32_t first,
                       std::span<std::uint32_t> results) const;

  bool has_judges() const { return has_judges_; }
  /// Where the judges run, and whose memory they can take. Null if that is not one device.
  DeviceContext* device() const { return device_.get(); }

  /// Runs one of the kernel's judges on `blocks` blocks of threads. `cases` is the work that this
  /// adds to the device's share. Returns the seconds that the device took.
  double run_judge(const Kernel& kernel, std::string_view judge, std::size_t blocks,
                   std::vector<Argument> arguments, std::size_t cases = 0) const;

  bool may_be_uncertain(const Kernel& kernel) const {
    return executable_->may_be_uncertain(entry_of_(kernel));
  }
  std::vector<std::string> vector_math() const { return executable_->vector_math(); }
  std::string c_library() const { return executable_->c_library(); }

  /// Of the compiled code and the libraries loaded with it. Empty if no compiler made the code.
  std::string code_digest() const { return digest_ + executable_->loaded_digest(); }

 private:
  std::shared_ptr<DeviceContext> device_;
  std::unique_ptr<Executable> executable_;
  EntryName entry_of_;
  std::string digest_;
  bool has_judges_;
};

}  // namespace ulpscope
