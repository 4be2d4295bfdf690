#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/kernel.h"

namespace ulpscope {

/// A parameter of a user's function, or its return value.
struct Parameter {
  enum class Passing : std::uint8_t { value, pointer, reference, returned };

  std::string name;
  std::string type;      // Of one element, as C spells it.
  const Format* format;  // In which an element travels: f32, f64, or an integer format.
  Passing passing = Passing::value;
  std::size_t elements = 1;
  bool is_input = true;
  bool is_output = false;
};

/// Each element of an input is one 64-bit operand, and each element of an output one result, in
/// this order. A value lies in the low bits of its word, and the other bits are zero.
struct Signature {
  std::vector<Parameter> parameters;

  std::size_t input_words() const;
  std::size_t output_words() const;
};

/// The kernel that calls a function which has a signature. Its cases are in the format u64.
Kernel kernel_for_function(std::shared_ptr<const UserFunction> user);

/// The most cases that one run of such a kernel takes.
std::size_t batch_limit(const Kernel& kernel);

/// Whether the file's name says C, and not C++ or CUDA.
bool is_c_file(const std::string& file);

/// Defines ulpscope_user_case(stride, in, out), which unpacks one case, calls the function and
/// packs its results. It is valid as C, C++, CUDA and OpenCL C, given what user_case.h defines.
std::string case_source(const UserFunction& user);

}  // namespace ulpscope
