#include "vectors/vector_file.h"

#include <algorithm>

#include "reference/decimal.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/text_rows.h"

namespace ulpscope {
namespace {

constexpr std::size_t longest_line = 4096;

std::string_view without_prefix(std::string_view field) {
  return field.starts_with("0x") || field.starts_with("0X") ? field.substr(2) : field;
}

Bits parse_encoding(std::string_view field, const Format& format) {
  const auto bits = from_hex(field);
  if (!bits) {
    throw Error("'{}' is not a hex bit pattern", excerpt(field));
  }
  // A short field is more likely another format, or a line cut off, than dropped zeros.
  const auto digits = static_cast<int>(without_prefix(field).size());
  if (digits != format.hex_digits()) {
    throw Error("'{}' has {} hex digits, but {} has {}; check the format, and keep leading zeros",
                excerpt(field), digits, format.name, format.hex_digits());
  }
  if (*bits > low_bits(format.width) ||
      (!format.is_integer() && *bits != from_steps(format, (*bits & format.sign_mask()) != 0,
                                                   steps_from_zero(format, *bits)))) {
    throw Error("'{}' is not an encoding of {}", field, format.name);
  }
  return *bits;
}

/// A title or a row of column names: it begins with a letter, and no field could be a value.
bool is_heading(const std::vector<std::string>& fields, const Format& format, bool numbers) {
  const auto could_be_value = [&](const std::string& field) {
    return numbers ? &field == fields.data() && parse_number(field)
                   : from_hex(field) && std::ssize(without_prefix(field)) == format.hex_digits();
  };
  // Unlike the column names "a b c", BC00 3C00 is a case of the wrong format.
  const bool is_hex_data =
      std::ranges::all_of(fields, [](const auto& field) { return from_hex(field).has_value(); }) &&
      join(fields, "").find_first_of("0123456789") != std::string::npos;
  return std::isalpha(static_cast<unsigned char>(fields.front().front())) != 0 && !is_hex_data &&
         std::ranges::none_of(fields, could_be_value);
}

void append_hex(std::string& text, Bits bits, int digits) {
  for (int digit = digits - 1; digit >= 0; --digit) {
    text += "0123456789ABCDEF"[static_cast<unsigned>(bits >> (4 * digit)) & 15U];
  }
  text += ' ';
}

}  // namespace

bool VectorFile::lists_only_inputs(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".wc";
}

VectorFile::VectorFile(const std::filesystem::path& path, const Operation& operation,
                       const Format& format)
    : subject_{&operation, &format} {
  const bool numbers = lists_only_inputs(path);
  for_each_row(path, longest_line,
               [&](const std::vector<std::string>& fields, std::uint32_t number) {
                 if (!statements_.empty() || !is_heading(fields, format, numbers)) {
                   Statement statement{.line = number};
                   numbers ? read_number_line(fields) : read_hex_line(fields, statement);
                   statements_.push_back(statement);
                 }
               });
  if (statements_.empty()) {
    throw Error("{}: holds no {} {} cases", path.string(), format.name, operation.name);
  }
}

void VectorFile::read_hex_line(const std::vector<std::string>& fields, Statement& statement) {
  const auto arity = subject_.operation->arity;
  if (statements_.empty()) {
    has_results_ = fields.size() > arity;
  }
  const auto least = has_results_ ? arity + 1 : arity;
  if (fields.size() < least || fields.size() > least + (has_results_ ? 1 : 0)) {
    throw Error("found {} fields, but a line of {} has {} operands{}", fields.size(),
                subject_.operation->name, arity,
                has_results_ || statements_.empty() ? ", the result and perhaps flags"
                                                    : " and, like the first here, no result");
  }
  for (std::size_t position = 0; position < arity; ++position) {
    operands_.push_back(parse_encoding(fields[position], *subject_.format));
  }
  if (has_results_) {
    statement.result = parse_encoding(fields[arity], subject_.result_format());
  }
  if (fields.size() > least) {
    const auto flags = from_hex(fields.back());
    if (!flags || without_prefix(fields.back()).size() > 2 || *flags > flag::all) {
      throw Error("'{}' is not a flags field (00 to 1F); check the operation",
                  excerpt(fields.back()));
    }
    statement.flags = static_cast<Flags>(*flags);
  }
}

void VectorFile::read_number_line(const std::vector<std::string>& fields) {
  const auto arity = subject_.operation->arity;
  // Words such as ERANGE may follow. A further number would mean a decimal comma or another
  // function.
  if (fields.size() < arity || (fields.size() > arity && parse_number(fields[arity]))) {
    throw Error("{} takes {} number{} a line, written with a decimal point or as hex floats",
                subject_.operation->name, arity, arity == 1 ? "" : "s");
  }
  for (std::size_t position = 0; position < arity; ++position) {
    const auto value = parse_number(fields[position]);
    if (!value) {
      throw Error("'{}' is not a number", excerpt(fields[position]));
    }
    const auto rounded = round_to(*subject_.format, *value, Rounding::nearest);
    if (rounded.flags != 0 && lower_case(fields[position]).find("0x") != std::string::npos) {
      throw Error("'{}' is not a value of {}; check the format", excerpt(fields[position]),
                  subject_.format->name);
    }
    operands_.push_back(rounded.bits);
  }
}

Cases VectorFile::cases(std::uint64_t first, std::size_t count) const {
  const auto arity = subject_.operation->arity;
  Cases cases(*subject_.format, arity, count);
  for (std::size_t index = 0; index < count; ++index) {
    cases.set(index, std::span(operands_).subspan((first + index) * arity, arity));
  }
  return cases;
}

void append_vector_line(std::string& text, const Subject& subject, std::span<const Bits> operands,
                        Bits result, std::optional<Flags> flags) {
  for (const Bits operand : operands) {
    append_hex(text, operand, subject.format->hex_digits());
  }
  append_hex(text, result, subject.result_format().hex_digits());
  if (flags) {
    append_hex(text, *flags, 2);
  }
  text.back() = '\n';
}

}  // namespace ulpscope
