#pragma once

#include "src/program/source/declaration.h"
#include "src/program/source/preprocessed.h"

namespace ulpscope::audit {

enum class InstructionSet : std::uint8_t { x86_64, aarch64 };

/// Assembly in which every block of the user's own code that handles floating-point values sets
/// its byte of ulpscope_reached. A block is a stretch with no branch, so one line may hold several.
struct MarkedAssembly {
  std::string text;
  /// The lines of each one's arithmetic. A block that only moves or compares values has none.
  std::vector<std::vector<FileLine>> blocks;
  /// The lines that print, but for those that write to standard error or go on to end the program.
  std::vector<FileLine> printing;
};

/// `assembly` is unoptimised, with line numbers and -fsanitize-coverage=trace-pc, whose calls give
/// the blocks. Only the functions named in `symbols` are marked. The result can stand in the
/// __asm__ statement of another file.
MarkedAssembly mark_arithmetic(std::string_view assembly, InstructionSet instructions,
                               Toolchain toolchain, const std::set<std::string>& symbols,
                               const OwnSource& own);

}  // namespace ulpscope::audit
