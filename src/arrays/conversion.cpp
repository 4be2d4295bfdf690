#include "src/arrays/conversion.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "reference/rounding.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope {
namespace {

constexpr std::size_t block_size = 16384;

Bits convert(const Format& from, const Format& to, Bits bits) {
  return encode(to, decode(from, bits));
}

/// The hardware would quieten a signalling NaN, so NaNs take the general way.
template <class From, class To>
void cast_all(const Format& from, const Format& to, const BitArray& values, std::byte* into) {
  const std::byte* source = values.bytes().data();
  const std::size_t count = values.size();
  unsigned nans = 0;
  for (std::size_t index = 0; index < count; ++index) {
    From value;
    std::memcpy(&value, source + index * sizeof value, sizeof value);
    const auto result = static_cast<To>(value);
    std::memcpy(into + index * sizeof result, &result, sizeof result);
    nans += value != value ? 1 : 0;
  }
  for (std::size_t index = 0; nans > 0 && index < count; ++index) {
    if (const Bits bits = values[index]; (bits & ~from.sign_mask()) > from.max_steps + 1) {
      const Bits result = convert(from, to, bits);
      std::memcpy(into + index * sizeof(To), &result, sizeof(To));
    }
  }
}

void convert_all(const Format& from, const Format& to, const BitArray& values, std::byte* into) {
  if (from == f32 && to == f64) {
    cast_all<float, double>(from, to, values, into);
  } else if (from == f64 && to == f32) {
    cast_all<double, float>(from, to, values, into);
  } else {
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Bits bits = convert(from, to, values[index]);
      std::memcpy(into + index * to.storage_bytes(), &bits, to.storage_bytes());
    }
  }
}

/// Stops at the first block of values for which `test` holds.
bool any_block(const Reader& reader, std::uint64_t count, const Format& format, unsigned threads,
               const std::function<bool(const BitArray&)>& test) {
  std::atomic<bool> found = false;
  run_in_parallel((count + block_size - 1) / block_size, threads, [&](std::size_t block) {
    if (!found) {
      BitArray values(format, std::min<std::uint64_t>(block_size, count - block * block_size));
      reader(block * block_size, values.size(), values.bytes().data());
      if (test(values)) {
        found = true;
      }
    }
  });
  throw_if_interrupted();
  return found;
}

}  // namespace

bool holds(const Format& wide, const Format& narrow) {
  if (wide.is_integer()) {
    return narrow.is_integer() && wide.fraction_bits >= narrow.fraction_bits &&
           (wide.encoding == Encoding::signed_integer || wide.encoding == narrow.encoding);
  }
  return wide.precision >= narrow.precision && wide.max_exponent >= narrow.max_exponent &&
         wide.min_exponent <= narrow.min_exponent && wide.encoding <= narrow.encoding;
}

Reader converted(Reader reader, const Format& from, const Format& to) {
  if (from == to) {
    return reader;
  }
  return [reader = std::move(reader), &from, &to](std::uint64_t first, std::size_t count,
                                                  std::byte* into) {
    for (std::size_t done = 0; done < count; done += block_size) {
      BitArray values(from, std::min(block_size, count - done));
      reader(first + done, values.size(), values.bytes().data());
      convert_all(from, to, values, into + done * to.storage_bytes());
    }
  };
}

bool may_overflow(const Reader& reader, std::uint64_t count, const Format& from, const Format& to,
                  unsigned threads) {
  if (holds(to, from) || from != f64) {
    return !holds(to, from);
  }
  // The upper half of each value has its exponent.
  const auto large = static_cast<std::int32_t>(
      std::bit_cast<std::uint64_t>(std::ldexp(1.0, to.max_exponent)) >> 32);
  return any_block(reader, count, from, threads, [&](const BitArray& values) {
    const auto bytes = values.bytes();
    int found = 0;
    for (std::size_t at = sizeof large; at < bytes.size(); at += sizeof(double)) {
      std::int32_t upper = 0;
      std::memcpy(&upper, &bytes[at], sizeof upper);
      upper &= 0x7fffffff;
      found |= static_cast<int>(upper >= large) & static_cast<int>(upper < 0x7ff00000);
    }
    return found != 0;
  });
}

bool all_fit(const Reader& reader, std::uint64_t count, const Format& from, const Format& to,
             unsigned threads) {
  return holds(to, from) || !any_block(reader, count, from, threads, [&](const BitArray& values) {
           BitArray there(to, values.size());
           BitArray back(from, values.size());
           convert_all(from, to, values, there.bytes().data());
           convert_all(to, from, there, back.bytes().data());
           const bool is_unchanged =
               std::memcmp(values.bytes().data(), back.bytes().data(), back.bytes().size()) == 0;
           // A 64-bit integer may come back by being clamped.
           const std::size_t doubtful =
               is_unchanged && !from.is_integer() && !to.is_integer() ? 0 : values.size();
           for (std::size_t index = 0; index < doubtful; ++index) {
             const Real before = decode(from, values[index]);
             const Real after = decode(to, there[index]);
             if (before.is_nan() || after.is_nan() ? before.is_nan() != after.is_nan()
                                                   : compare(before, after) != 0) {
               return true;
             }
           }
           return false;
         });
}

}  // namespace ulpscope
