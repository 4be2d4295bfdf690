#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "reference/mma.h"

namespace ulpscope {

/// Recorded dot products in the format of Khattak and Mikaitis: a line holds k values of a, k of b,
/// c and the result, each as the hex encoding of its value in binary32, binary64 or a 32-bit
/// integer, whichever is the first to hold it.
struct MmaFile {
  MmaCases cases;  // Padded with zeros to whole instructions.
  std::vector<Word> results;
  std::vector<std::uint32_t> lines;
};

/// Throws, naming the line, for anything that is not a case of the form's formats.
MmaFile read_mma_file(const std::filesystem::path& path, const MmaForm& form);

/// One line of such a file. The low bits of a TF32 operand are kept.
std::string mma_line(const MmaForm& form, std::span<const Word> operands, Word result);

/// What a name such as a100_fp16_fp32.txt or h100_wgmma_e4m3_fp16.txt says.
struct MmaNameHints {
  const Format* input = nullptr;  // Null unless the name ends in two formats.
  const Format* accumulator = nullptr;
  std::optional<int> capability;
  std::optional<Instruction> instruction;
  bool saturates = false;
};

MmaNameHints read_mma_file_name(std::string_view name);

/// Ours, or a spelling such as fp16 or int8. Null for any other word.
const Format* format_from_word(std::string word);

}  // namespace ulpscope
