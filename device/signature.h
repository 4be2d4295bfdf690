#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/kernel.h"

namespace ulpscope {

/// A parameter of a user's function, its return value, or a global variable that it uses.
struct Parameter {
  enum class Passing : std::uint8_t { value, pointer, reference, returned, global };

  std::string name;
  std::string type;      // Of one element, as C spells it.
  const Format* format;  // In which an element travels: f32, f64, f80, f128 or an integer format.
  Passing passing = Passing::value;
  std::size_t elements = 1;
  bool is_input = true;
  bool is_output = false;
  bool is_const = false;  // What a pointer or a reference refers to.
  /// What trial runs showed. An output is compared, and an input drawn, whatever they showed.
  bool is_seen_read = true;
  bool is_seen_written = true;
  std::string access{};  // Of a global: how the source names its element number ulpscope_k.

  /// The 64-bit words that one element takes.
  std::size_t words() const { return format->width > 64 ? 2 : 1; }
};

/// Each element of an input is one 64-bit operand, and each element of an output one result, in
/// this order. A value lies in the low bits of its word, and the other bits are zero. A long double
/// takes two words, the low one first.
struct Signature {
  std::vector<Parameter> parameters;

  std::size_t input_words() const;
  std::size_t output_words() const;

  /// The operands of a case, given one value for each element of the inputs.
  void pack_inputs(std::span<const Bits> values, std::span<Bits> words) const;
};

/// The kernel that calls a function which has a signature. Its cases are in the format u64.
Kernel kernel_for_function(std::shared_ptr<const UserFunction> user);

/// The most cases that one run of such a kernel takes.
std::size_t batch_limit(const Kernel& kernel);

/// Whether the file's name says C, and not C++ or CUDA.
bool is_c_file(const std::string& file);

/// Defines the macro ULPSCOPE_CALLEE, which calls the function. A compiler would put its own
/// operation in place of a call of one named like rint or fabsf, so that goes through a pointer.
std::string callee_source(const std::string& name, const std::string& result,
                          const std::string& parameters);

/// Defines ulpscope_call, which has the function's parameters, with pointers for references.
std::string call_source(const UserFunction& user);

/// Defines ulpscope_user_case(stride, in, out), which unpacks one case, calls the function and
/// packs its results. It is valid as C, C++, CUDA and OpenCL C, given what user_case.h defines.
/// It is empty if the signature is.
std::string case_source(const UserFunction& user);

}  // namespace ulpscope
