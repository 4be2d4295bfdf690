#include "src/program/expression/typed_value.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "reference/decimal.h"
#include "src/program/expression/named_numbers.h"
#include "src/targets/format_names.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// Zero unless `text` is a whole number in that range.
int number_within(std::string_view text, int least, int most) {
  int number = 0;
  const auto* end = std::from_chars(text.begin(), text.end(), number).ptr;
  return end == text.end() && number >= least && number <= most ? number : 0;
}

const Format* toy_format(const std::string& name, int exponent_bits, int fraction_bits,
                         Encoding encoding) {
  static std::map<std::string, std::optional<Format>> made;
  auto& [kept_name, format] = *made.try_emplace(name).first;
  return format ? &*format
                : &format.emplace(Format{kept_name, exponent_bits, fraction_bits, encoding});
}

std::optional<TypedValue> read_pattern(std::string_view text, std::string digits, bool is_binary) {
  std::erase_if(digits, [](char c) { return c == '_' || c == ' '; });
  const int width = static_cast<int>(digits.size()) * (is_binary ? 1 : 4);
  auto bits = is_binary ? std::nullopt : from_hex(digits);
  if (is_binary && width > 0 && width <= 128 && digits.find_first_not_of("01") == digits.npos) {
    bits = 0;
    for (const char digit : digits) {
      bits = *bits << 1 | (digit == '1' ? 1U : 0U);
    }
  }
  return bits ? std::optional(TypedValue{std::string(text), {}, bits, width}) : std::nullopt;
}

TypedValue typed_value_of(const std::string& name, std::string_view text) {
  if (auto value = read_typed_value(text)) {
    return std::move(*value);
  }
  throw Error("{}: '{}' is not a number, a constant, a power of 2 or 10, or a bit pattern",
              excerpt(name), excerpt(text));
}

/// The format that has a sign, an exponent and a fraction of those widths. Null for other groups.
const Format* format_of_fields(const std::vector<std::string>& groups) {
  if (groups.size() != 3 || groups[0].size() != 1) {
    return nullptr;
  }
  for (const Format* format : all_formats()) {
    if (std::ssize(groups[1]) == format->exponent_bits &&
        std::ssize(groups[2]) == format->width - 1 - format->exponent_bits && *format != tf32) {
      return format;
    }
  }
  return find_any_format(fmt::format("e{}m{}", groups[1].size(), groups[2].size()));
}

/// Bits without 0b, in groups: "0 01111 0000000000" or "0011 1100 0000 0000".
std::optional<TypedValue> read_groups(std::string_view text) {
  const auto groups = split(text, " _|");
  auto value = groups.size() > 1 ? read_pattern(text, join(groups, ""), true) : std::nullopt;
  if (!value) {
    return std::nullopt;
  }
  value->own_format = format_of_fields(groups);
  // 1_000_000 and 1 000 000 are a million, and no sign, exponent and fraction.
  const bool may_be_thousands =
      groups[0][0] == '1' && groups[0].size() <= 3 &&
      std::all_of(groups.begin() + 1, groups.end(), [](auto& group) { return group.size() == 3; });
  if (may_be_thousands) {
    throw Error("'{}' could be bits or a decimal; put 0b before bits, and no gaps in a decimal",
                excerpt(text));
  }
  return value;
}

}  // namespace

const Format* find_any_format(const std::string& name) {
  const auto word = own_format_name(name);
  if (const Format* known = find_format(word); known != nullptr || word.empty()) {
    return known;
  }
  const auto size = std::string_view(word).substr(1);
  if (const int width = number_within(size, 2, 64); width != 0) {
    if (word[0] == 'i') {
      return toy_format(word, 0, width - 1, Encoding::signed_integer);
    }
    return word[0] == 'u' ? toy_format(word, 0, width, Encoding::unsigned_integer) : nullptr;
  }
  const auto middle = size.find('m');
  const int exponent_bits = number_within(size.substr(0, middle), 2, f128.exponent_bits);
  const int fraction_bits = number_within(size.substr(middle + 1), 1, f128.fraction_bits);
  return word[0] == 'e' && middle != size.npos && exponent_bits != 0 && fraction_bits != 0
             ? toy_format(word, exponent_bits, fraction_bits, Encoding::ieee)
             : nullptr;
}

const Format& any_format_named(const std::string& name) {
  const Format* format = find_any_format(name);
  if (format == nullptr || *format == boolean) {
    throw Error(
        "no format '{}'; give f16 (half), bf16, tf32, f32 (float), f64 (double), f80, f128, eXmY "
        "with 2 to 15 exponent and 1 to 112 fraction bits, or iN or uN with 2 to 64 bits",
        excerpt(name));
  }
  return *format;
}

std::vector<const Format*> TypedValue::likely_formats() const {
  if (own_format != nullptr) {
    return {own_format};
  }
  std::vector<const Format*> formats;
  std::ranges::copy_if(all_formats(), std::back_inserter(formats), [&](const Format* format) {
    return format->width == pattern_width && !format->is_integer() && *format != tf32;
  });
  return formats;
}

TypedValue single_value(std::string text, const Real& number) {
  return {.text = std::move(text),
          .number = decode(f32, encode(f32, number)),
          .own_format = &f32,
          .as_typed = number};
}

std::optional<TypedValue> read_value(std::string_view text) {
  text = trim(text);
  const auto word = lower_case(text);
  const std::size_t sign_length = word.starts_with('-') || word.starts_with('+') ? 1 : 0;
  const auto magnitude = word.substr(sign_length);
  const bool is_binary = magnitude.starts_with("0b");
  if ((is_binary || magnitude.starts_with("0x")) && word.find_first_of(".p") == word.npos) {
    return sign_length == 0 ? read_pattern(text, word.substr(2), is_binary) : std::nullopt;
  }
  if (const auto number = parse_number(as_literal(text))) {
    const Constant* constant = find_constant(text.substr(sign_length));
    return TypedValue{.text = std::string(text),
                      .number = *number,
                      .own_format = constant != nullptr ? constant->format : nullptr};
  }
  const auto single =
      word.ends_with('f') ? parse_number(word.substr(0, word.size() - 1)) : std::nullopt;
  return single ? std::optional(single_value(std::string(text), *single)) : std::nullopt;
}

std::optional<TypedValue> read_typed_value(std::string_view text) {
  text = trim(text);
  if (text == "e" || text == "-e") {
    return TypedValue{std::string(text), read_value(text == "e" ? "M_E" : "-M_E")->number};
  }
  const auto reading = reading_of_digits(text);
  if (reading == BareDigits::ambiguous) {
    throw Error(
        "these {} digits could be bits or a decimal; put 0b before bits, or .0 after a decimal",
        text.size());
  }
  if (reading == BareDigits::bits) {
    return read_pattern(text, std::string(text), true);
  }
  const auto grouped = read_groups(text);
  return grouped ? grouped : read_value(text);
}

std::vector<Assignment> read_assignments(const std::vector<std::string>& words) {
  constexpr std::string_view separators = " \t\r\n,;";
  const auto text = join(words, " ");
  std::vector<Assignment> all;
  for (auto start = text.find_first_not_of(separators); start != text.npos;) {
    const auto equals = text.find('=', start);
    const std::string name(trim(text.substr(start, equals - start)));
    if (equals == text.npos || name.empty() || name.find_first_of(separators) != name.npos) {
      throw Error("'{}' is not name=value; put an expression in quotes, and write 1.5 with a point",
                  excerpt(split(text.substr(start), " ").front()));
    }
    const auto first = std::min(text.find_first_not_of(' ', equals + 1), text.size());
    const bool is_list = text[first] == '[';
    const auto end = is_list ? text.find(']', first) : text.find_first_of(separators, first);
    if (is_list && end == text.npos) {
      throw Error("{}: the list has no closing ']'", excerpt(name));
    }
    if (std::ranges::count(all, name, &Assignment::name) != 0) {
      throw Error("{} is given twice", excerpt(name));
    }
    auto& assignment = all.emplace_back(Assignment{name, {}, is_list});
    const auto inner = first + (is_list ? 1 : 0);
    for (const auto& item : split(text.substr(inner, end - inner), separators)) {
      assignment.values.push_back(typed_value_of(name, item));
    }
    if (assignment.values.empty()) {
      throw Error("{} is given no value", excerpt(name));
    }
    start = text.find_first_not_of(separators, is_list ? end + 1 : end);
  }
  return all;
}

}  // namespace ulpscope
