#include "vectors/conditioned_terms.h"

#include <algorithm>
#include <cmath>

#include "reference/exact_sum.h"
#include "reference/rounding.h"
#include "support/context.h"
#include "vectors/sampler.h"

namespace ulpscope {
namespace {

class RunningTotal {
 public:
  explicit RunningTotal(const Format& format) : format_(&format) {}

  void add(const Terms& terms, std::size_t index) {
    const Real a = decode(*format_, terms.a[index]);
    const Real b = terms.b.size() > 0 ? decode(*format_, terms.b[index]) : Real::scaled(false, 1);
    sum_.add_product(a, b);
    magnitude_.add_product(a.with_sign(false), b.with_sign(false));
  }

  ExactSum sum() const { return sum_; }
  double magnitude() const { return to_double(magnitude_.value()); }

 private:
  const Format* format_;
  ExactSum sum_;
  ExactSum magnitude_;
};

void swap_elements(BitArray& array, std::size_t first, std::size_t second) {
  if (array.size() > 0) {
    const Bits held = array[first];
    array.set(first, array[second]);
    array.set(second, held);
  }
}

}  // namespace

ExactTotal exact_total(const Format& format, const Terms& terms) {
  RunningTotal total(format);
  for (std::size_t index = 0; index < terms.a.size(); ++index) {
    total.add(terms, index);
  }
  return {total.sum().value(), total.magnitude()};
}

Terms conditioned_terms(const Format& format, bool is_dot, std::size_t count, double condition,
                        std::uint64_t seed) {
  Random random(seed, count);
  const auto draw = [&](bool negative, int binades) {
    const int exponent = random.between(-binades, 0);
    const Bits significand = bit(format.fraction_bits) | random.bits(format.fraction_bits);
    return encode(format, Real::scaled(negative, significand, exponent - format.fraction_bits));
  };
  Terms terms{BitArray(format, count), BitArray(format, is_dot ? count : 0)};
  RunningTotal total(format);

  // Signs drawn with this bias leave about the wanted sum. Each of the last few terms then cancels
  // what is still too much, which gains a format's precision at a time.
  const double share_negative = (1 - 1 / condition) / 2;
  const std::size_t drawn = count - (condition > 1 ? std::min<std::size_t>(6, count / 2) : 0);
  for (std::size_t index = 0; index < drawn; ++index) {
    throw_if_interrupted();
    const bool negative = std::ldexp(static_cast<double>(random.next()), -64) < share_negative;
    terms.a.set(index, draw(negative, 11));
    if (is_dot) {
      terms.b.set(index, draw(false, 0));
    }
    total.add(terms, index);
  }
  const Real wanted = from_double(total.magnitude() / condition);
  for (std::size_t index = drawn; index < count; ++index) {
    ExactSum excess = total.sum();
    excess.add(-wanted);
    const Real correction = -excess.value();
    terms.a.set(index, correction.is_below_normal(format) ? 0 : encode(format, correction));
    if (is_dot) {
      terms.b.set(index, encode(format, Real::scaled(false, 1)));
    }
    total.add(terms, index);
  }
  for (std::size_t index = drawn; index < count; ++index) {
    const std::size_t place = random.next() % (index + 1);
    swap_elements(terms.a, index, place);
    swap_elements(terms.b, index, place);
  }
  return terms;
}

}  // namespace ulpscope
