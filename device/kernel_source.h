#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "device/kernel.h"

namespace ulpscope {

struct SourceFile {
  std::string name;
  std::string text;
};

/// What `module_sources` calls the file that holds a user's function.
inline constexpr const char* user_file_name = "user_source.cpp";

/// Where directed rounding comes from: a mode register, or each instruction.
enum class RoundingControl : std::uint8_t { dynamic, per_instruction };

bool is_cuda_file(const std::string& file);

/// Whether it is named as an object file or a library is.
bool is_compiled_file(const std::string& file);

/// Whether a CPU's compiler needs user_function.h. Plain C and C++ are left as they are.
bool is_written_for_cuda(const UserFunction& user);

/// The user's -I and -D options, and one that lets the source include the files beside it.
std::vector<std::string> user_options(const UserFunction& user);

/// Our headers for a user's source, and those that stand in for the ones that its compiler lacks.
std::vector<SourceFile> stand_in_headers(bool on_gpu);

/// The file that holds a user's function and its caller, followed by our headers for it.
std::vector<SourceFile> user_sources(const Kernel& kernel, bool on_gpu);

/// The macro of operations.h if it has one for the operation, else a call of the function so named.
std::string statement_for(const Kernel& kernel);

std::string symbol_of(const Kernel& kernel, RoundingControl control);

/// The named files of device/kernels, then a kernel_list.inc that instantiates `kernels`.
std::vector<SourceFile> module_sources(std::initializer_list<std::string_view> names,
                                       const std::vector<Kernel>& kernels, RoundingControl control);

}  // namespace ulpscope
