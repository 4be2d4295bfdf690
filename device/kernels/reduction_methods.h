// Ways to add up many finite terms, in one source for the CPU and the GPU.
// REDUCTION_BITS is 32 or 64. With REDUCTION_DOT 1, a term is the product a[i] * b[i].
#pragma once

#if defined(__CUDACC__)
#define REDUCTION_FUNCTION __device__ __forceinline__
#else
#include <math.h>
#include <string.h>
#define REDUCTION_FUNCTION inline
#endif

typedef long long i64;
typedef unsigned long long u64;

#if REDUCTION_BITS == 32
typedef float Value;
typedef unsigned Encoded;
constexpr int fraction_bits = 23;
#else
typedef double Value;
typedef u64 Encoded;
constexpr int fraction_bits = 52;
#endif

constexpr bool is_dot = REDUCTION_DOT;

struct Terms {
  const Value* a;
  const Value* b;
  i64 count;
};

// The items that one thread takes.
struct Share {
  i64 first;
  i64 step;
  i64 end;
};

REDUCTION_FUNCTION Encoded encoding_of(Value value) {
  Encoded bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// `products` is false in the later passes, which add up partial sums.
template <bool products>
REDUCTION_FUNCTION Value term(Terms terms, i64 index) {
  return products ? terms.a[index] * terms.b[index] : terms.a[index];
}

template <bool products>
REDUCTION_FUNCTION Value add_in_order(Terms terms, Share share, Value sum = 0) {
  for (i64 index = share.first; index < share.end; index += share.step) {
    sum += term<products>(terms, index);
  }
  return sum;
}

template <int count>
REDUCTION_FUNCTION Value add_as_tree(const Value* values) {
  return add_as_tree<count / 2>(values) + add_as_tree<count / 2>(values + count / 2);
}

template <>
REDUCTION_FUNCTION Value add_as_tree<1>(const Value* values) {
  return values[0];
}

// One pass of pairwise summation turns each group of this many terms into one.
constexpr int pairwise_group = 16;

template <bool products>
REDUCTION_FUNCTION void add_groups(Terms terms, Share groups, Value* sums) {
  for (i64 group = groups.first; group < groups.end; group += groups.step) {
    Value values[pairwise_group];
    for (int place = 0; place < pairwise_group; ++place) {
      const i64 index = group * pairwise_group + place;
      values[place] = index < terms.count ? term<products>(terms, index) : 0;
    }
    sums[group] = add_as_tree<pairwise_group>(values);
  }
}

// Keeps a sum in each of `lanes` lanes, as a SIMD register or a warp does. `rows` counts in lanes.
template <int lanes>
REDUCTION_FUNCTION Value add_in_lanes(Terms terms, Share rows) {
  Value sums[lanes] = {};
  for (i64 row = rows.first; row < rows.end; row += rows.step) {
    if ((row + 1) * lanes <= terms.count) {
      for (int lane = 0; lane < lanes; ++lane) {
        sums[lane] += term<is_dot>(terms, row * lanes + lane);
      }
    } else {
      sums[0] += add_in_order<is_dot>(terms, {row * lanes, 1, terms.count});
    }
  }
  return add_as_tree<lanes>(sums);
}

constexpr int vector_lanes = 8;

// Compensation needs the rounded product, so it must not be fused into the next addition.
REDUCTION_FUNCTION Value unfused_product(Value a, Value b) {
#if defined(__CUDACC__) && REDUCTION_BITS == 32
  return __fmul_rn(a, b);
#elif defined(__CUDACC__)
  return __dmul_rn(a, b);
#else
  const volatile Value product = a * b;
  return product;
#endif
}

// Sum2 and Dot2 of Ogita, Rump and Oishi, "Accurate Sum and Dot Product" (2005).
// Leaves the sum in pair[0] and the sum of its rounding errors in pair[1].
template <bool products>
REDUCTION_FUNCTION void add_compensated(Terms terms, Share share, Value* pair) {
  Value sum = 0;
  Value error = 0;
  for (i64 index = share.first; index < share.end; index += share.step) {
    Value next = terms.a[index];
    if (products) {
      next = unfused_product(next, terms.b[index]);
      error += fma(terms.a[index], terms.b[index], -next);
    }
    const Value total = sum + next;
    const Value taken = total - sum;
    error += (sum - (total - taken)) + (next - taken);
    sum = total;
  }
  pair[0] = sum;
  pair[1] = error;
}

// A sum in fixed point over the whole range. Integer addition is associative, so neither the order
// nor a floating-point mode can change it. Each digit has room for 2^31 additions.
struct LongSum {
  static constexpr int top_field = (1 << (REDUCTION_BITS - 1 - fraction_bits)) - 1;
  // The position of the least subnormal. Position 0 is that, or in a dot product its square.
  static constexpr int subnormal_position = is_dot ? top_field / 2 + fraction_bits - 1 : 0;
  static constexpr int size = (is_dot ? 2 : 1) * (top_field + fraction_bits) / 32 + 3;

  i64 digits[size];

  REDUCTION_FUNCTION void add(Terms terms, Share share) {
    for (i64 index = share.first; index < share.end; index += share.step) {
      const Parts a = parts_of(terms.a[index]);
      if (!is_dot) {
        add(a.significand, a.position, a.negative);
        continue;
      }
      const Parts b = parts_of(terms.b[index]);
      const bool negative = a.negative != b.negative;
      const int position = a.position + b.position;
      if (fraction_bits < 32) {
        add(a.significand * b.significand, position, negative);
        continue;
      }
      const u64 a_low = a.significand & 0xffffffff, a_high = a.significand >> 32;
      const u64 b_low = b.significand & 0xffffffff, b_high = b.significand >> 32;
      add(a_low * b_low, position, negative);
      add(a_low * b_high + a_high * b_low, position + 32, negative);
      add(a_high * b_high, position + 64, negative);
    }
  }

  // Rounds to nearest, ties to even. The digits are used up.
  REDUCTION_FUNCTION Encoded rounded() {
    const bool negative = carry() < 0;
    if (negative) {
      for (i64& digit : digits) {
        digit = -digit;
      }
      carry();
    }
    int top = 32 * size - 1;
    while (top > subnormal_position + fraction_bits && bit(top) == 0) {
      top -= digits[top / 32] == 0 && top - 32 >= subnormal_position + fraction_bits ? top % 32 + 1
                                                                                     : 1;
    }
    const int last = top - fraction_bits;
    u64 steps = 0;
    for (int position = top; position >= last; --position) {
      steps = 2 * steps + bit(position);
    }
    if (last > 0 && bit(last - 1) != 0 && (steps % 2 != 0 || has_bits_below(last - 1))) {
      ++steps;
    }
    const int binade = last - subnormal_position;
    steps = binade >= top_field - 1 ? u64(top_field) << fraction_bits
                                    : steps + (u64(binade) << fraction_bits);
    return Encoded(steps | u64(negative) << (REDUCTION_BITS - 1));
  }

 private:
  struct Parts {
    u64 significand;
    int position;
    bool negative;
  };

  static REDUCTION_FUNCTION Parts parts_of(Value value) {
    const Encoded bits = encoding_of(value);
    const int field = int(bits >> fraction_bits) & top_field;
    const u64 leading = u64(1) << fraction_bits;
    return {(bits & (leading - 1)) | (field != 0 ? leading : 0), field != 0 ? field - 1 : 0,
            bits >> (REDUCTION_BITS - 1) != 0};
  }

  REDUCTION_FUNCTION void add(u64 magnitude, int position, bool negative) {
    const i64 sign = negative ? -1 : 1;
    const u64 upper = magnitude >> (32 - position % 32);
    i64* digit = digits + position / 32;
    digit[0] += sign * i64(magnitude << position % 32 & 0xffffffff);
    digit[1] += sign * i64(upper & 0xffffffff);
    if (is_dot || fraction_bits >= 32) {
      digit[2] += sign * i64(upper >> 32);
    }
  }

  // Brings each digit into [0, 2^32), and returns what is carried out of the last.
  REDUCTION_FUNCTION i64 carry() {
    i64 carried = 0;
    for (i64& digit : digits) {
      carried += digit;
      digit = carried & 0xffffffff;
      carried >>= 32;
    }
    return carried;
  }

  REDUCTION_FUNCTION u64 bit(int position) const {
    return digits[position / 32] >> position % 32 & 1;
  }

  REDUCTION_FUNCTION bool has_bits_below(int position) const {
    i64 any = digits[position / 32] & ((i64(1) << position % 32) - 1);
    for (int digit = 0; digit < position / 32; ++digit) {
      any |= digits[digit];
    }
    return any != 0;
  }
};
