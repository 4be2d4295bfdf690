#include "src/arrays/text/number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/arrays/conversion.h"
#include "src/arrays/text/long_digits.h"
#include "support/hash.h"

namespace ulpscope {
namespace {

constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, 19> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index) {
    powers[index] = 10 * powers[index - 1];
  }
  return powers;
}();

/// Reads bytes in turn, and zeros past the end.
struct Cursor {
  const char* at;
  const char* end;

  char operator[](std::ptrdiff_t ahead) const { return ahead < end - at ? at[ahead] : '\0'; }

  std::ptrdiff_t digits_from(std::ptrdiff_t ahead) const {
    auto count = ahead;
    while (is_digit((*this)[count])) {
      ++count;
    }
    return count - ahead;
  }

  /// `word` is in lower case.
  bool take(std::string_view word) {
    for (std::ptrdiff_t index = 0; index < std::ssize(word); ++index) {
      if (const char byte = (*this)[index]; (is_letter(byte) ? byte | 0x20 : byte) != word[index]) {
        return false;
      }
    }
    at += word.size();
    return true;
  }

  /// Eight bytes at a time, so that no branch depends on how many digits there are below eight.
  void take_many_digits(std::uint64_t& value) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    while (end - at >= 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, at, sizeof word);
      word ^= '0' * each_byte;
      const int count = std::countr_zero(((word + 0x76 * each_byte) | word) & 0x80 * each_byte) / 8;
      word = word << (32 - 4 * count) << (32 - 4 * count);
      word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
      word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
      value = value * powers_of_ten[count] + ((word * 10'000 + (word >> 32)) & 0xffffffff);
      at += count;
      if (count < 8) {
        return;
      }
    }
    take_digits(value);
  }

  void take_digits(std::uint64_t& value) {
    for (; at != end && is_digit(*at); ++at) {
      value = value * 10 + static_cast<unsigned>(*at - '0');
    }
  }
};

/// The spelling that C reads.
std::string in_c_spelling(std::string_view text) {
  std::string plain;
  const bool is_hex = text.find_first_of("xX") != text.npos;
  for (const char byte : text.substr(text.starts_with('+') ? 1 : 0)) {
    if (is_sign(byte) && !plain.empty() && !is_letter(plain.back())) {
      plain += 'e';
    }
    if (is_letter(byte) && !is_hex) {
      plain += 'e';
    } else {
      plain += byte == ',' ? '.' : byte;
    }
  }
  return plain;
}

bool scan_word(Cursor& cursor, Number& number) {
  if (cursor.take("inf")) {
    cursor.take("inity");
    number.value = HUGE_VAL;
    return true;
  }
  if (!cursor.take("nanq") && !cursor.take("nans") && !cursor.take("nan") && !cursor.take("qnan") &&
      !cursor.take("snan")) {
    return false;
  }
  std::ptrdiff_t length = 1;
  while (cursor[0] == '(' && (is_letter(cursor[length]) || is_digit(cursor[length]))) {
    ++length;
  }
  cursor.at += cursor[0] == '(' && cursor[length] == ')' ? length + 1 : 0;
  number.value = std::nan("");
  return true;
}

/// What follows "1." before Visual Studio 2015, which pads it as it would a number.
bool scan_msvc_word(Cursor& cursor, Number& number) {
  const bool is_infinite = cursor.take("#inf");
  if (!is_infinite && !cursor.take("#ind") && !cursor.take("#qnan") && !cursor.take("#snan")) {
    return false;
  }
  cursor.at += cursor.digits_from(0);
  static_cast<void>(cursor.take("e+000") || cursor.take("e+00"));
  number.value = is_infinite ? HUGE_VAL : std::nan("");
  return true;
}

/// Without a point or an exponent it is an address or a checksum, and no float.
bool scan_hex(Cursor& cursor, Number& number) {
  const char* digits = cursor.at + 2;
  if (is_sign(cursor[2])) {
    return false;
  }
  const auto [end, failure] =
      std::from_chars(digits, cursor.end, number.value, std::chars_format::hex);
  cursor.at = end;
  number.digits = Printing::exact;
  number.last_place = INT_MIN;
  number.is_in_range = failure == std::errc{};
  return std::string_view(digits, end).find_first_of(".pP") != std::string_view::npos;
}

/// Takes an exponent if one stands at the cursor, and says whether C would read it too.
bool scan_exponent(Cursor& cursor, char mark, bool may_lack_letter, int& exponent) {
  const char letter = static_cast<char>(cursor[0] | 0x20);
  const bool has_letter = letter == 'e' || letter == 'd' || letter == 'q';
  if (!has_letter && !(may_lack_letter && is_sign(cursor[0]))) {
    return true;
  }
  const std::ptrdiff_t start = has_letter && is_sign(cursor[1]) ? 2 : 1;
  auto count = cursor.digits_from(start);
  // In 1.5E+002.5E+00 the last digit starts the next field.
  const bool is_followed = cursor[start + count] == mark && is_digit(cursor[start + count + 1]);
  count -= is_followed && count > 2 ? 1 : 0;
  // Fortran drops the letter to make room for a third digit, and only then.
  if (count == 0 ||
      (!has_letter && (count != 3 || cursor[1] == '0' || (cursor[4] == mark && !is_followed)))) {
    return true;
  }
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    exponent = std::min(exponent * 10 + (cursor[start + index] - '0'), 1'000'000);
  }
  exponent = cursor[start - 1] == '-' ? -exponent : exponent;
  cursor.at += start + count;
  return letter == 'e';
}

/// Where fields of one F descriptor touch, as in 1234.5671234.567, the last shows how many decimals
/// each has. Returns `decimals` if that is not what stands here.
std::ptrdiff_t decimals_of_touching_field(const Cursor& after_mark, std::ptrdiff_t decimals) {
  std::ptrdiff_t ahead = decimals;
  std::ptrdiff_t last = decimals;
  std::ptrdiff_t shortest = decimals;
  for (int fields = 0; after_mark[ahead] == '.' && fields < 1000; ++fields) {
    shortest = std::min(shortest, last);
    last = after_mark.digits_from(ahead + 1);
    ahead += last + 1;
  }
  return last >= 2 && last < shortest ? last : decimals;
}

/// `value` is that of all `count` digits in `text`, unless they have overflowed it.
int significant_digits(std::string_view text, std::uint64_t value, std::ptrdiff_t count) {
  if (count < std::ssize(powers_of_ten)) {
    // A conversion finds the bit length sooner than plain x86-64's instruction does on AMD's cores.
    const auto bits =
        (std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(value | 1))) >>
         52) -
        1022;
    const auto estimate = bits * 1233 >> 12;  // 1233 / 4096 is nearly log10(2).
    return static_cast<int>(estimate) + (value >= powers_of_ten[estimate] ? 1 : 0);
  }
  for (const char* byte = text.begin(); byte != text.end() && *byte <= '0'; ++byte) {
    count -= *byte == '0' ? 1 : 0;
  }
  return static_cast<int>(count);
}

bool scan_decimal(Cursor& cursor, char mark, Number& number) {
  const char* const start = cursor.at;
  std::uint64_t significand = 0;
  cursor.take_digits(significand);
  const auto whole = cursor.at - start;
  std::ptrdiff_t decimals = 0;
  const bool has_mark = cursor[0] == mark;
  if (has_mark) {
    const Cursor after_mark{++cursor.at, cursor.end};
    if (significand == 1 && cursor[0] == '#' && scan_msvc_word(cursor, number)) {
      return true;
    }
    const auto before = significand;
    cursor.take_many_digits(significand);
    decimals = cursor.at - after_mark.at;
    if (cursor[0] == '.' && mark == '.') {
      decimals = decimals_of_touching_field(after_mark, decimals);
      Cursor own{after_mark.at, after_mark.at + decimals};
      own.take_digits(significand = before);
      cursor.at = own.at;
    }
  }
  if (whole + decimals == 0 || whole + decimals > 20'000) {
    return false;
  }
  number.digits = significant_digits({start, cursor.at}, significand, whole + decimals);
  number.low_digits = significand;
  const char* const before_exponent = cursor.at;
  int exponent = 0;
  const bool is_as_in_c =
      scan_exponent(cursor, mark, whole <= 1 && decimals > 0, exponent) && mark == '.';
  number.is_integer = !has_mark && cursor.at == before_exponent;
  number.last_place = exponent - static_cast<int>(decimals);

  // Where both factors are exact, one operation rounds correctly (Clinger 1990).
  static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (const auto power = static_cast<std::size_t>(std::abs(number.last_place));
      number.digits <= 15 && power < powers.size()) {
    const auto factor = static_cast<double>(static_cast<std::int64_t>(significand));
    number.value = number.last_place < 0 ? factor / powers[power] : factor * powers[power];
  } else if (is_as_in_c) {
    number.is_in_range = std::from_chars(start, cursor.at, number.value).ec == std::errc{};
  } else {
    const auto plain = in_c_spelling({start, cursor.at});
    number.is_in_range =
        std::from_chars(plain.data(), plain.data() + plain.size(), number.value).ec == std::errc{};
  }
  return true;
}

}  // namespace

bool scan_number(std::string_view text, char decimal_mark, Number& number) {
  number = {};
  Cursor cursor{text.data(), text.data() + text.size()};
  const char first = cursor[0];
  cursor.at += static_cast<int>(first == '-') | static_cast<int>(first == '+');
  bool found = false;
  if (is_letter(cursor[0])) {
    found = scan_word(cursor, number);
  } else if ((cursor[1] | 0x20) == 'x' && cursor[0] == '0') {
    found = scan_hex(cursor, number);
  } else {
    found = scan_decimal(cursor, decimal_mark, number);
  }
  // Signs are as good as random, so no branch depends on one.
  number.value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(number.value) |
                                       std::uint64_t{first == '-'} << 63);
  number.text = {text.data(), cursor.at};
  return found;
}

Real exact_value(const Number& number) {
  return number.digits > 0 ? parse_number(in_c_spelling(number.text)).value_or(Real::nan())
                           : from_double(number.value);
}

Cells::Cells(const Format* stated)
    : stated_(stated),
      stored_(stated == nullptr || holds(f64, *stated) ? &f64 : stated),
      words_each_(stored_->storage_bytes() / sizeof(std::uint64_t)),
      counts_digits_(stated == nullptr || *stated == f128) {
  if (stated != nullptr && *stated != *stored_ && !stated->is_integer()) {
    tie_mask_ = static_cast<std::uint64_t>(low_bits(f64.fraction_bits - stated->precision));
    tie_ = 0;
  }
}

void Cells::note_excess_digits(const Number& number, Printing& printing) {
  if ((printing.exceeds_binary64 && number.digits <= binary128_digits) ||
      is_printed_from_binary64(number)) {
    return;
  }
  printing.exceeds_binary64 = true;
  if (const auto digits = bare_digits(number.text);
      number.digits != Printing::exact && std::ssize(digits) > binary128_digits) {
    printing.excess_digest += hash64(digits);
  }
}

bool Cells::add_with_care(const Number& number, Printing& printing) {
  Real value = from_double(number.value);
  printing.has_long_integers |= number.is_long_integer();
  if (counts_digits_ && number.digits <= binary64_digits &&
      (number.is_long_integer() || !number.is_in_range)) {
    note_excess_digits(number, printing);
  }
  if (*stored_ == f64) {
    const auto bits = std::bit_cast<std::uint64_t>(number.value);
    const bool is_tie = (bits & tie_mask_) == tie_ && value.is_finite_nonzero() &&
                        ((bits & (tie_mask_ + 1)) != 0 || value.is_below_normal(*stated_));
    if (number.is_in_range && !is_tie) {
      words_.push_back(bits);
      return true;
    }
  }
  value = exact_value(number);
  const Rounded rounded = round_to(*stored_, value, Rounding::nearest);
  const Real result = decode(*stored_, rounded.bits);
  if (!rounded.representable || (value.is_finite_nonzero() && !result.is_finite_nonzero()) ||
      (stored_->is_integer() && rounded.ulp_error != 0)) {
    add_nan();
    return false;
  }
  // Rounding to binary64 must not make a tie of what is none.
  const bool needs_stated = *stored_ == f64 && tie_ == 0 && rounded.ulp_error != 0;
  add_bits(needs_stated ? encode(f64, decode(*stated_, encode(*stated_, value))) : rounded.bits);
  return true;
}

void Cells::add_bits(Bits bits) {
  for (std::size_t word = 0; word < words_each_; ++word) {
    words_.push_back(static_cast<std::uint64_t>(bits >> (64 * word)));
  }
}

void Cells::add_nan() { add_bits(encode(*stored_, Real::nan())); }

void Cells::transpose(std::size_t width) {
  const auto rows = size() / width;
  std::vector<std::uint64_t> columns(words_.size());
  for (std::size_t word = 0; word < words_each_; ++word) {
    for (std::size_t column = 0; column < width; ++column) {
      for (std::size_t row = 0; row < rows; ++row) {
        columns[(column * rows + row) * words_each_ + word] =
            words_[(row * width + column) * words_each_ + word];
      }
    }
  }
  words_ = std::move(columns);
}

}  // namespace ulpscope
