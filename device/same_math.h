#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "device/kernel_source.h"
#include "device/target.h"

// What the mode same-math adds to a build. All of it comes from inside the program.
namespace ulpscope::same_math {

/// Stands among a target's flags for all that follows. Each compiler's runner spells it out.
inline const std::string flag = "-DULPSCOPE_USE_SAME_MATH";

bool is_among(const std::vector<std::string>& flags);

/// Whether `flag` has its effect on such a target.
bool can_apply_to(const TargetDescription& target);

/// Whether it replaces the operation of that name, which may be one of CUDA's intrinsics.
bool covers(std::string_view operation);

/// Whether a build with those flags has its function in place of the platform's.
bool replaces(const std::vector<std::string>& flags, std::string_view operation,
              const Format& format);

/// Whether that is one of ulpscope's installed headers, and so none of the user's own code.
bool is_header(const std::filesystem::path& file);

/// <ulpscope/same_math.h> as one text.
std::string functions_header();

/// <ulpscope/use_same_math.h> as one file, to force-include for CUDA's compilers or for a CPU's.
SourceFile header(bool for_cuda);

/// For the host's compiler behind nvcc, which must force-include it to build kernels' stubs.
std::string header_for_stubs();

/// For NVRTC: that header, and two that take its names away and put them back.
std::vector<SourceFile> headers_for_nvrtc();

/// The library as an object file for this kind of CPU, and as one source file for another kind.
std::string_view library_object();
SourceFile library_source();

/// These keep GCC and clang from computing a call themselves, or turning it into another.
std::vector<std::string> no_builtin_flags();

}  // namespace ulpscope::same_math
