#pragma once

#include <functional>

#include "device/ptx/program.h"
#include "device/ptx/syntax.h"

namespace ulpscope::ptx {

struct LoweringOptions {
  /// The numbers of the user's own files. Steps get only lines of those.
  std::set<std::uint32_t> users_files{};
  /// If this is set, the program says what its source says, and not what a GPU does. It then needs
  /// PTX that was compiled with -G and --fmad=false. A call of the math library stays a call if
  /// this gives the number of operands that the name takes, such as 1 for "exp". Approximate
  /// instructions become the functions that they stand for, and a matrix product becomes products
  /// and sums.
  std::function<std::size_t(const std::string&)> arity_in_catalogue{};

  /// For malloc, which only a program of one thread can afford.
  std::size_t heap_bytes = 0;

  bool is_as_written() const { return static_cast<bool>(arity_in_catalogue); }
};

/// The kernel `name` of `unit`. Throws `Error`, naming it, for anything that is not modelled.
Program lower(const Unit& unit, const std::string& name, const LoweringOptions& options = {});

}  // namespace ulpscope::ptx
