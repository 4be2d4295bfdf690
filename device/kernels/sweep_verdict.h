// Judges a result against an enclosure of the exact value, in any format up to 32 bits and any
// rounding mode. What the enclosure cannot decide is left to MPFR.
#pragma once

#include "enclosure.h"
#include "sweep_summary.h"

namespace ulpscope::filter {

// In the order of `Rounding`.
enum class Toward : unsigned char { nearest, zero, up, down };

// A format's numbers, and how a value is rounded to them.
struct Grid {
  enum class Kind : unsigned char { ieee, nan_only, binary64, signed_integer, unsigned_integer };

  Kind kind;
  Toward toward;
  int width;
  int fraction_bits;
  int padding_bits;
  int min_exponent;
  int max_exponent;
  Word max_steps;  // From zero to the largest number. The next encoding is what overflow gives.

  ULPSCOPE_SHARED Grid rounding(Toward other) const {
    Grid changed = *this;
    changed.toward = other;
    return changed;
  }

  ULPSCOPE_SHARED bool is_integer() const { return kind >= Kind::signed_integer; }
  ULPSCOPE_SHARED Word sign() const { return Word{1} << (width - 1) % 32; }
  ULPSCOPE_SHARED Word steps(Word bits) const { return (bits & (sign() - 1)) >> padding_bits; }

  ULPSCOPE_SHARED bool is_nan(Wide bits) const {
    if (kind >= Kind::binary64) {
      return kind == Kind::binary64 && bits << 1 > bits_of(infinity()) << 1;
    }
    return steps(static_cast<Word>(bits)) > max_steps + (kind == Kind::ieee ? 1 : 0);
  }

  ULPSCOPE_SHARED bool is_same(Wide a, Wide b) const { return a == b || (is_nan(a) && is_nan(b)); }

  // Of any format but binary64 and the 64-bit integers.
  ULPSCOPE_SHARED double value_of(Word bits) const {
    if (is_integer()) {
      const bool negative = kind == Kind::signed_integer && (bits & sign()) != 0;
      return counted(bits) - (negative ? power_of_two(width) : 0);
    }
    if (width == 32 && padding_bits == 0) {
      return widened(bits);
    }
    const Word all = steps(bits);
    const Word binade = larger(all >> fraction_bits, Word{1}) - 1;
    double size = counted(all - (binade << fraction_bits)) *
                  power_of_two(static_cast<int>(binade) + min_exponent - fraction_bits);
    if (all > max_steps) {
      size = is_nan(bits) ? not_a_number() : infinity();
    }
    return with_sign(size, (bits & sign()) != 0);
  }

  ULPSCOPE_SHARED bool is_subnormal(Word bits) const {
    return !is_integer() && steps(bits) - 1 < (Word{1} << fraction_bits) - 1;
  }

  // The whole number that every value strictly between two sizes rounds to, or that one size does.
  // Negative if they do not all round alike.
  ULPSCOPE_SHARED double whole_number(double inner, double outer, bool negative) const {
    if (toward == Toward::nearest) {
      double whole = nearest_whole(inner);
      whole += inner < outer && inner == whole + 0.5 ? 1 : 0;
      return outer <= whole + 0.5 ? whole : -1;
    }
    const double below = whole_part(inner);
    if (outer > below + 1) {
      return -1;
    }
    return rounds_away(negative) && outer > below ? below + 1 : below;
  }

  ULPSCOPE_SHARED bool rounds_away(bool negative) const {
    return toward == (negative ? Toward::down : Toward::up);
  }
};

ULPSCOPE_SHARED Grid binary32_grid() {
  return {Grid::Kind::ieee, Toward::nearest, 32, 23, 0, -126, 127, 0x7f7fffff};
}

// The correctly rounded result in a floating-point format, and what errors are measured from.
struct Correct {
  bool is_decided = true;
  Word bits = ~Word{0};
  double inner = 0;
  double outer = 0;
  double scale = 0;  // ULPs in one unit.

  ULPSCOPE_SHARED Correct(const Grid& grid, Enclosure exact) {
    if (exact.straddles_zero() || exact.low != exact.low) {
      is_decided = exact.is_point();
      return;
    }
    const bool negative = exact.is_negative();
    inner = exact.inner();
    outer = exact.outer();
    const int exponent = larger(static_cast<int>(bits_of(inner) >> 52) - 1023, grid.min_exponent);
    scale = power_of_two(grid.fraction_bits - smaller(exponent, grid.max_exponent));
    Word steps = grid.max_steps + 1;
    if (exponent <= grid.max_exponent) {
      const double whole = grid.whole_number(inner * scale, outer * scale, negative);
      is_decided = whole >= 0;
      steps = (static_cast<Word>(exponent - grid.min_exponent) << grid.fraction_bits) +
              static_cast<Word>(bits_of(whole + 0x1p52));
    }
    if (steps > grid.max_steps) {
      const bool stays_finite =
          is_finite(inner) && grid.toward != Toward::nearest && !grid.rounds_away(negative);
      steps = grid.max_steps + (stays_finite ? 0 : 1);
      inner = outer = grid.value_of(steps << grid.padding_bits);
    }
    bits = (negative ? grid.sign() : 0) | steps << grid.padding_bits;
  }
};

// What a step of a formula is stored as.
ULPSCOPE_SHARED Enclosure stored(const Grid& grid, Enclosure exact) {
  const Correct correct(grid, exact);
  return correct.is_decided ? point(grid.value_of(correct.bits)) : unknown();
}

// An exact zero sum is negative when rounding down.
ULPSCOPE_SHARED Enclosure sum(const Grid& grid, Enclosure a, Enclosure b) {
  return grid.toward == Toward::down ? negated(sum(negated(a), negated(b))) : sum(a, b);
}

ULPSCOPE_SHARED Enclosure difference(const Grid& grid, Enclosure a, Enclosure b) {
  return sum(grid, a, negated(b));
}

ULPSCOPE_SHARED Enclosure positive_difference(const Grid& grid, Enclosure a, Enclosure b) {
  const Enclosure is_not_above = predicate<true, true, false, false>(a, b);
  if (!is_not_above.is_point()) {
    return unknown();
  }
  return is_not_above.low != 0 ? point(0) : difference(grid, a, b);
}

ULPSCOPE_SHARED Enclosure error_of_sum(const Grid& grid, Enclosure a, Enclosure b) {
  const Enclosure total = stored(grid, sum(grid, a, b));
  const Enclosure b_part = stored(grid, difference(grid, total, a));
  const Enclosure a_part = stored(grid, difference(grid, total, b_part));
  return sum(grid, stored(grid, difference(grid, a, a_part)),
             stored(grid, difference(grid, b, b_part)));
}

ULPSCOPE_SHARED Enclosure integral(Toward toward, Enclosure a) {
  if (a.straddles_zero() || !(a.outer() < 0x1p52)) {
    return a.is_point() ? a : unknown();
  }
  const double whole = Grid{}.rounding(toward).whole_number(a.inner(), a.outer(), a.is_negative());
  return whole < 0 ? unknown() : point(with_sign(whole, a.is_negative()));
}

// `is_as_if_flushed()` says whether an input is subnormal, and flushing it would give `got`.
template <class AsIfFlushed>
ULPSCOPE_SHARED Finding finding_in(const Grid& grid, bool flushes, Word got, Word correct,
                                   const AsIfFlushed& is_as_if_flushed) {
  if (grid.is_same(got, correct)) {
    return no_finding;
  }
  const Word got_steps = grid.steps(got);
  const Word correct_steps = grid.steps(correct);
  if (got_steps == correct_steps && (got_steps == 0 || ((got ^ correct) & grid.sign()) == 0)) {
    return wrong_zero_sign;  // Or bits in the padding, which MPFR's judge also counts so.
  }
  if (flushes && is_as_if_flushed()) {
    return flushed_input;
  }
  // A result within a few places above the subnormals may have been computed as one, then flushed.
  const Word least_normal = Word{1} << grid.fraction_bits;
  if (flushes && got_steps == 0 && correct_steps <= least_normal + (least_normal >> 15)) {
    return flushed_result;
  }
  return larger(got_steps, correct_steps) > grid.max_steps ? class_change : no_finding;
}

// `correct` must be decided. The errors are upper bounds, and are exact if the enclosure is.
template <class AsIfFlushed>
ULPSCOPE_SHARED Verdict verdict_on(const Grid& grid, bool flushes, Word got, const Correct& correct,
                                   const AsIfFlushed& is_as_if_flushed) {
  const Word steps = grid.steps(correct.bits);
  Verdict verdict{finding_in(grid, flushes, got, correct.bits, is_as_if_flushed)};
  if (!verdict.is_measured() || steps > grid.max_steps) {
    return verdict;
  }
  verdict.tiny = steps >> grid.fraction_bits == 0;
  const Word got_steps = grid.steps(got);
  const bool is_opposite = ((got ^ correct.bits) & grid.sign()) != 0;
  verdict.distance =
      is_opposite ? got_steps + steps : larger(got_steps, steps) - smaller(got_steps, steps);
  const double size = with_sign(grid.value_of(got), is_opposite);
  // Beside the correct result, these differences are exact.
  constexpr double rounding_allowance = 1 + 0x1p-50;
  verdict.absolute_error = larger(size - correct.inner, correct.outer - size) *
                           (verdict.distance == 0 ? 1 : rounding_allowance);
  verdict.absolute_error = magnitude(verdict.absolute_error);
  verdict.ulp_error = verdict.absolute_error * correct.scale;
  if (!verdict.tiny) {
    verdict.relative_error = rough_quotient(verdict.absolute_error, correct.inner);
  }
  return verdict;
}

// For a result that is an integer or binary64. False unless it is right, or none is prescribed.
ULPSCOPE_SHARED bool judge_wide_result(const Grid& grid, Wide got, Enclosure exact,
                                       Verdict& verdict) {
  verdict = {};
  if (!exact.is_point()) {
    return false;
  }
  if (!grid.is_integer()) {
    verdict.tiny = exact.low == 0;
    return grid.is_same(got, bits_of(exact.low));
  }
  const double whole = integral(grid.toward, exact).low;
  const double beyond = power_of_two(grid.fraction_bits);
  if (!(whole < beyond && whole >= (grid.kind == Grid::Kind::signed_integer ? -beyond : 0))) {
    verdict.has_no_answer = true;
    return true;
  }
  verdict.ulp_error = verdict.absolute_error = magnitude(exact.low - whole);
  if (whole != 0) {
    verdict.relative_error = rough_quotient(verdict.absolute_error, magnitude(exact.low));
  }
  const Wide size = static_cast<Wide>(magnitude(whole));
  return ((whole < 0 ? 0 - size : size) ^ got) << (64 - grid.width) == 0 &&
         got >> (grid.width - 1) <= 1;
}

}  // namespace ulpscope::filter
