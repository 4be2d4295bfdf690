#pragma once

#include "device/ptx/operand_reader.h"

namespace ulpscope::ptx {

/// malloc and free within one thread. Room is taken from the front, and comes back once all blocks
/// have been freed.
class Heap {
 public:
  /// It must be made before the first step of the program.
  Heap(OperandReader& reader, std::size_t bytes);

  /// `actuals` are those of the call: the result, if there is one, and then the parameter.
  void allocate(const std::vector<Symbol>& actuals);
  void release(const std::vector<Symbol>& actuals);

 private:
  Register number(std::uint64_t value) { return build_.constant(word64, value); }
  Register parameter(const std::vector<Symbol>& actuals);

  OperandReader& reader_;
  Builder& build_;
  std::size_t bytes_;
  std::uint64_t start_ = 0;  // Until the first call, there is no heap.
  Register used_;
  Register blocks_;
};

}  // namespace ulpscope::ptx
