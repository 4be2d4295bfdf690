#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

/// Of the code and constants in an ELF file. Its debugging data and build number are left out,
/// since they depend on a temporary folder's name.
std::string digest_of_sections(std::string_view file);

/// The files whose code a process has loaded, from the text of its /proc/self/maps.
std::vector<std::string> files_mapped(std::string_view maps);

/// What a running worker says of itself.
struct LoadedCode {
  /// Reads the answer of kernels/host_account.h. The libraries count as inputs of this run.
  explicit LoadedCode(std::string_view account);

  /// Such as "glibc 2.36", or "glibc 2.36 with LD_PRELOAD=libimf.so".
  std::string c_library;
  std::vector<std::string> shared_libraries;

  /// Adds those of a later account, and returns whether any is new.
  bool add_libraries(std::string_view account);

  /// Whether one is not the compiler's or the C library's own, and so may open others.
  bool has_unusual_library() const;

  /// Of the code and constants of the worker and its libraries, wherever they were built and kept.
  std::string digest(std::string_view executable) const;
};

}  // namespace ulpscope
