#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "reference/bit_array.h"
#include "reference/rounding.h"

namespace ulpscope {

struct Signature;

/// A user's function. Without a signature it stands in an operation's place.
struct UserFunction {
  std::string name;
  std::string file;
  std::string source;
  std::vector<std::string> preprocessor{};  // -I and -D options.
  std::shared_ptr<const Signature> signature{};
  std::vector<UserFunction> others{};  // The program's other source files.
};

/// A judge that a GPU can run together with a kernel: kernels/cuda_judge_NAME.cuh, and the last
/// arguments of its macro.
struct DeviceJudge {
  std::string name;
  std::string arguments;
};

/// One operation over arrays of one format, as a target sees it.
struct Kernel {
  enum class Needs : std::uint8_t { operators, c_library, cuda_library };

  std::string operation;
  const Format* operand;
  const Format* result;
  std::size_t arity;
  Rounding rounding = Rounding::nearest;
  Needs needs = Needs::operators;
  std::shared_ptr<const UserFunction> user{};
  std::vector<DeviceJudge> judges{};
  std::size_t results = 1;  // Of each case, laid out like the operands.
  /// If not zero, a CPU abandons a case that crashes or takes this long, and fills in `endings`.
  double patience_seconds = 0;
  /// If not empty, source in the manner of kernels/operations.h to run in the operation's place.
  std::string statement{};
  std::chrono::seconds limit{};  // For one run, as in `Launch`.

  bool is_conversion() const { return operation.ends_with("to_" + std::string(result->name)); }
  bool is_matrix_product() const { return operation == "dot" || operation == "matmul"; }
};

/// The most cases that one run of a kernel takes.
inline constexpr std::size_t max_batch = 16384;
/// The most bytes that the operands of one case take.
inline constexpr std::size_t max_case_bytes = 256;

/// The most inputs that one run over consecutive encodings takes: four blocks and one to spare.
inline constexpr std::size_t max_consecutive = (1 << 18) + 1;

struct KernelOutput {
  BitArray results;
  std::vector<Flags> flags;             // Empty unless asked for on a platform that has flags.
  std::vector<std::uint8_t> endings{};  // A signal's number, or as in kernels/host_protocol.h.
  double seconds = 0;                   // That the cases took, where it was measured.
  /// From a model: not zero for each case whose result hangs on a choice that it cannot predict.
  std::vector<std::uint8_t> uncertain{};

  bool is_uncertain(std::size_t index) const { return !uncertain.empty() && uncertain[index] != 0; }
};

}  // namespace ulpscope
