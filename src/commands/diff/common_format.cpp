#include "src/commands/diff/common_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/rounding.h"
#include "src/arrays/conversion.h"
#include "support/context.h"

namespace ulpscope::diff {
namespace {

bool is_text(const Side& side) { return side.array.printing.has_value(); }

/// Whether any pair that `may_count` differs in `wide` and becomes equal when rounded to `narrow`.
template <class Test>
bool merges_a_pair(const Side& a, const Side& b, const Format& wide, const Format& narrow,
                   const Test& may_count) {
  constexpr std::uint64_t block = 16384;
  const Reader read_a = converted(a.read, *a.array.format, wide);
  const Reader read_b = converted(b.read, *b.array.format, wide);
  for (std::uint64_t first = 0; first < a.array.values(); first += block) {
    throw_if_interrupted();
    BitArray x(wide, std::min(block, a.array.values() - first));
    BitArray y = x;
    read_a(first, x.size(), x.bytes().data());
    read_b(first, y.size(), y.bytes().data());
    for (std::size_t index = 0; index < x.size(); ++index) {
      if (x[index] != y[index] && may_count(x[index], y[index]) &&
          encode(narrow, decode(wide, x[index])) == encode(narrow, decode(wide, y[index]))) {
        return true;
      }
    }
  }
  return false;
}

/// Returns a wider format if overflow in `narrow` would hide a difference, and otherwise null.
const Format* format_against_overflow(const Side& a, const Side& b, const Format& narrow,
                                      unsigned threads, std::vector<std::string>& notes) {
  const auto is_near_overflow = [&](const Side& side) {
    return may_overflow(side.read, side.array.values(), *side.array.format, narrow, threads);
  };
  if (!is_near_overflow(a) && !is_near_overflow(b)) {
    return nullptr;
  }
  const Format& wide = holds(f64, *a.array.format) && holds(f64, *b.array.format) ? f64 : f128;
  const Bits large =
      encode(wide, from_double(std::ldexp(1.0, std::min(narrow.max_exponent, 1023))));
  const Bits magnitude = wide.sign_mask() - 1;
  const auto overflows = [&](Bits bits) {
    return (bits & magnitude) >= large &&
           (round_to(narrow, decode(wide, bits), Rounding::nearest).flags & flag::overflow) != 0;
  };
  if (!merges_a_pair(a, b, wide, narrow,
                     [&](Bits x, Bits y) { return overflows(x) || overflows(y); })) {
    return nullptr;
  }
  notes.push_back(fmt::format("a value beyond the range of {} differs, so they are compared as {}",
                              narrow.name, wide.name));
  return &wide;
}

/// Whether rounding two texts to `stated` would hide a difference between counts too large for it.
bool hides_counts(const Side& a, const Side& b, const Format& stated) {
  const double all_integers = std::ldexp(1.0, stated.precision);
  return merges_a_pair(a, b, f64, stated, [&](Bits in_a, Bits in_b) {
    const auto x = std::bit_cast<double>(static_cast<std::uint64_t>(in_a));
    const auto y = std::bit_cast<double>(static_cast<std::uint64_t>(in_b));
    if (!(std::max(std::abs(x), std::abs(y)) > all_integers) || std::isinf(x) || std::isinf(y)) {
      return false;
    }
    const double rounded = to_double(decode(stated, encode(stated, from_double(x))));
    // A float that is printed with few digits ends in a zero.
    const auto is_count = [&](double value) {
      return value != rounded && std::abs(value) < 0x1p53 && value == std::trunc(value) &&
             std::fmod(value, 10) != 0;
    };
    return is_count(x) || is_count(y);
  });
}

/// Two texts are compared in binary64, unless that hides a difference.
const Format& format_of_texts(const Side& a, const Side& b, std::vector<std::string>& notes) {
  if (*a.array.format == *b.array.format && !holds(*a.array.format, f64)) {
    return *a.array.format;
  }
  if ((a.array.printing->exceeds_binary64 || b.array.printing->exceeds_binary64) &&
      merges_a_pair(a, b, f128, f64, [](Bits, Bits) { return true; })) {
    notes.emplace_back(
        "the numbers differ in digits that f64 does not hold, so they are compared as f128; "
        "--format f80 counts the steps of x86's long double, and --format f64 sets those digits "
        "aside");
    return f128;
  }
  return f64;
}

/// The format that --format leads to. Null if it does not apply to this pair, or cannot be right.
const Format* as_stated(const Side& a, const Side& b, const Format& stated, unsigned threads,
                        std::vector<std::string>& notes) {
  const bool has_text = is_text(a) || is_text(b);
  if (stated.is_integer() || a.array.format->is_integer() || b.array.format->is_integer() ||
      (!has_text && holds(stated, *a.array.format) && holds(stated, *b.array.format))) {
    return nullptr;
  }
  if (is_text(a) && is_text(b) && !holds(stated, f64) && hides_counts(a, b, stated)) {
    notes.push_back(fmt::format(
        "numbers that {} does not hold differ, so --format does not apply here", stated.name));
    return nullptr;
  }
  const auto is_rounded = [&](const Side& side) {
    return !is_text(side) && !side.fits(stated, threads);
  };
  const bool rounds_a = is_rounded(a);
  const bool rounds_b = is_rounded(b);
  if (rounds_a && rounds_b) {
    notes.push_back(
        fmt::format("neither side holds {} values, so --format does not apply here", stated.name));
    return nullptr;
  }
  if (const Format* wide = format_against_overflow(a, b, stated, threads, notes)) {
    return wide;
  }
  if (const Side& side = rounds_a ? a : b; rounds_a || rounds_b) {
    notes.push_back(fmt::format("{}'s {} values are rounded to {} first", side.label,
                                side.array.format->name, stated.name));
  }
  return &stated;
}

/// Reads the array's bytes as 32-bit integers, and returns the largest magnitude. It stops early
/// once that reaches `limit`.
std::int64_t largest_word(const Array& array, std::int64_t limit) {
  constexpr std::uint64_t block = 1024;
  const Reader read = array.open();
  std::int64_t largest = 0;
  std::vector<std::int32_t> words;
  for (std::uint64_t first = 0; first < array.values() && largest < limit; first += block) {
    const auto count = std::min(block, array.values() - first);
    words.resize(count * array.format->storage_bytes() / sizeof(std::int32_t));
    read(first, count, reinterpret_cast<std::byte*>(words.data()));
    for (const std::int64_t word : words) {
      largest = std::max(largest, std::abs(word));
    }
  }
  return largest;
}

}  // namespace

bool retype_as_integers(Array& a, Array& b) {
  if (a.format == nullptr || a.format != b.format || (*a.format != f32 && *a.format != f64)) {
    return false;
  }
  // x86's usual NaN is -2^22 as an integer, and -2^19 in the high half of binary64.
  const std::int64_t limit = *a.format == f32 ? 1 << 22 : 1 << 19;
  const auto largest = std::max(largest_word(a, limit), largest_word(b, limit));
  if (largest == 0 || largest >= limit) {
    return false;
  }
  a.format = b.format = *a.format == f32 ? &i32 : &i64;
  return true;
}

bool Side::fits(const Format& format, unsigned threads) const {
  return all_fit(read, array.values(), *array.format, format, threads);
}

const Format& common_format(const Side& a, const Side& b, const Format* stated, unsigned threads,
                            std::vector<std::string>& notes) {
  const Format& x = *a.array.format;
  const Format& y = *b.array.format;
  const auto first_that_fits = [&](std::initializer_list<const Format*> formats) -> const Format* {
    for (const Format* format : formats) {
      if (a.fits(*format, threads) && b.fits(*format, threads)) {
        return format;
      }
    }
    return nullptr;
  };
  const auto has_long_integers = [](const Side& side) {
    return is_text(side) && side.array.printing->has_long_integers;
  };
  if ((has_long_integers(a) || has_long_integers(b)) && (x == f128 || y == f128)) {
    if (const Format* whole = first_that_fits({&i64, &u64})) {
      return *whole;
    }
  }
  if (const Format* format =
          stated != nullptr ? as_stated(a, b, *stated, threads, notes) : nullptr) {
    return *format;
  }
  if (is_text(a) && is_text(b)) {
    return format_of_texts(a, b, notes);
  }
  if (const Side& text = is_text(a) ? a : b; is_text(text)) {
    const Format& binary = is_text(a) ? y : x;
    if (!binary.is_integer()) {
      if (const Format* wide = format_against_overflow(a, b, binary, threads, notes)) {
        return *wide;
      }
      if (binary != f64) {
        notes.push_back(fmt::format("{}'s text is read as {}, the type of the other file",
                                    text.label, binary.name));
      }
      return binary;
    }
    return *first_that_fits({&binary, &f64, &f128});
  }
  const bool x_is_narrower = x.is_integer() == y.is_integer() ? x.width < y.width : y.is_integer();
  const Format& format =
      *first_that_fits({x_is_narrower ? &x : &y, x_is_narrower ? &y : &x, &f32, &f64, &f128});
  if (x != y) {
    notes.push_back(
        fmt::format("A is {} and B is {}; they are compared in {}, which holds all their values",
                    x.name, y.name, format.name));
  }
  return format;
}

}  // namespace ulpscope::diff
