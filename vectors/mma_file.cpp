#include "vectors/mma_file.h"

#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/text.h"
#include "vectors/text_rows.h"

namespace ulpscope {
namespace {

constexpr std::size_t most_products = 4096;

const Format& container_of(const Format& format) {
  if (format.is_integer()) {
    return i32;
  }
  return format == f64 ? f64 : f32;
}

std::size_t digits_in(std::string_view field) {
  return field.size() - (field.starts_with("0x") || field.starts_with("0X") ? 2 : 0);
}

Word parse_value(const std::string& field, const Format& format) {
  const Format& container = container_of(format);
  const auto bits = from_hex(field);
  if (!bits || static_cast<int>(digits_in(field)) != container.hex_digits()) {
    throw Error("'{}' is not {} hex digits; write each {} value as its {} encoding", excerpt(field),
                container.hex_digits(), format.name, container.name);
  }
  if (format.width == container.width) {
    return static_cast<Word>(*bits);
  }
  const Real value = decode(container, *bits);
  const Bits narrow = encode(format, value.quieted());
  if (!value.is_nan() && encode(container, decode(format, narrow)) != *bits) {
    throw Error("'{}' is not a value of {}; check --format and --accumulator", field, format.name);
  }
  return static_cast<Word>(narrow);
}

/// A title or a row of column names: no field could be a value.
bool is_mma_heading(const std::vector<std::string>& fields) {
  return std::isalpha(static_cast<unsigned char>(fields.front().front())) != 0 &&
         std::ranges::none_of(fields, [](const std::string& field) {
           return digits_in(field) >= 8 && from_hex(field);
         });
}

}  // namespace

MmaFile read_mma_file(const std::filesystem::path& path, const MmaForm& form) {
  MmaFile file{MmaCases(0, 0), {}, {}};
  std::size_t products = 0;
  constexpr std::size_t longest_line = 64 * most_products;
  for_each_row(
      path, longest_line, [&](const std::vector<std::string>& fields, std::uint32_t number) {
        if (products == 0 && is_mma_heading(fields)) {
          return;
        }
        if (products == 0) {
          products = fields.size() / 2 - 1;
          if (fields.size() % 2 != 0 || products == 0 || products > most_products) {
            throw Error("has {} values, not k of a, k of b, c and the result, for k from 1 to {}",
                        fields.size(), most_products);
          }
          file.cases = MmaCases((products + form.length() - 1) / form.length() * form.length(), 0);
        } else if (fields.size() != 2 * products + 2) {
          throw Error("has {} values, but line {} has {}", fields.size(), file.lines.front(),
                      2 * products + 2);
        }
        const auto operands = file.cases.append();
        for (std::size_t index = 0; index < products; ++index) {
          operands[index] = parse_value(fields[index], *form.input);
          operands[file.cases.length() + index] =
              parse_value(fields[products + index], *form.input);
        }
        operands.back() = parse_value(fields[2 * products], *form.accumulator);
        file.results.push_back(parse_value(fields.back(), *form.accumulator));
        file.lines.push_back(number);
      });
  if (file.lines.empty()) {
    throw Error("{}: holds no {} mma cases", path.string(), form.input->name);
  }
  return file;
}

std::string mma_line(const MmaForm& form, std::span<const Word> operands, Word result) {
  const auto spell = [](const Format& format, Word word) {
    const Format& container = container_of(format);
    const Bits bits =
        format.width == container.width ? word : encode(container, decode(format, word));
    return to_hex(container, bits).substr(2);
  };
  std::string line;
  for (const Word operand : operands.first(operands.size() - 1)) {
    line += spell(*form.input, operand) + " ";
  }
  return line + spell(*form.accumulator, operands.back()) + " " + spell(*form.accumulator, result) +
         "\n";
}

const Format* format_from_word(std::string word) {
  for (const auto& [theirs, ours] : {std::pair{"fp", "f"}, {"int", "i"}, {"uint", "u"}}) {
    if (word.starts_with(theirs)) {
      word.replace(0, std::string_view(theirs).size(), ours);
    }
  }
  return find_format(word);
}

MmaNameHints read_mma_file_name(std::string_view name) {
  static const std::map<std::string, int> capabilities{
      {"v100", 70}, {"t4", 75},   {"a100", 80}, {"a30", 80},  {"a2", 86},
      {"ada", 89},  {"l40s", 89}, {"h100", 90}, {"h200", 90}, {"b200", 100}};
  const auto words = split(lower_case(name), "_.- ");
  MmaNameHints hints;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const auto& word = words[index];
    const Format* next = index + 1 < words.size() ? format_from_word(words[index + 1]) : nullptr;
    if (format_from_word(word) != nullptr && next != nullptr) {
      hints.input = format_from_word(word);
      hints.accumulator = next;
    } else if (capabilities.contains(word)) {
      hints.capability = capabilities.at(word);
    } else if (word == "mma" || word == "wgmma") {
      hints.instruction = word == "mma" ? Instruction::mma_sync : Instruction::wgmma;
    }
    hints.saturates = hints.saturates || word == "satfinite";
  }
  // The published Hopper recordings of FP8 into binary32 were made with wgmma, all others not.
  if (!hints.instruction && hints.capability == 90 && hints.accumulator == &f32 &&
      hints.input->width == 8) {
    hints.instruction = Instruction::wgmma;
  }
  return hints;
}

}  // namespace ulpscope
