#include "device/model/tensor_core.h"

#include <algorithm>
#include <array>

#include "reference/rounding.h"

namespace ulpscope {
namespace {

// Khattak and Mikaitis, "Accurate Models of NVIDIA Tensor Cores", arXiv:2512.07004.
constexpr std::array cores{
    TensorCore{"9.0 and later", &f16, 16, 25, -133},
    TensorCore{"9.0 and later", &bf16, 16, 25, -133},
    TensorCore{"9.0 and later", &tf32, 8, 25, -133},
    TensorCore{"7.5 to 8.9", &f16, 8, 24, -132},
    TensorCore{"8.0 to 8.9", &bf16, 8, 24, -132},
    TensorCore{"8.0 to 8.9", &tf32, 4, 24, -132},
};

constexpr Bits canonical_nan = 0x7fffffff;

/// significand x 2^(exponent - fraction_bits), not normalised: a product's may reach 4.
struct Term {
  std::int64_t significand;
  int exponent;
  int fraction_bits;
  bool negative;
};

Term term_of(const Format& format, const Real& value) {
  const int exponent = std::max(value.exponent, format.min_exponent);
  const int shift = 127 - format.fraction_bits + exponent - value.exponent;
  return {static_cast<std::int64_t>(value.significand >> shift), exponent, format.fraction_bits,
          value.negative};
}

Real block_sum(const TensorCore& core, std::span<const Real> a, std::span<const Real> b,
               const Real& c) {
  std::array<Term, 33> terms{};
  std::size_t count = 0;
  std::array<bool, 2> infinite{};
  bool invalid = c.is_nan();
  if (c.is_infinite()) {
    infinite[c.negative ? 1 : 0] = true;
  } else if (c.is_finite_nonzero()) {
    terms[count++] = term_of(f32, c);
  }
  for (std::size_t i = 0; i < a.size(); ++i) {
    const bool negative = a[i].negative != b[i].negative;
    if (a[i].is_finite_nonzero() && b[i].is_finite_nonzero()) {
      const Term x = term_of(*core.input, a[i]);
      const Term y = term_of(*core.input, b[i]);
      terms[count++] = {x.significand * y.significand, x.exponent + y.exponent, 2 * x.fraction_bits,
                        negative};
    } else if (!a[i].is_finite() || !b[i].is_finite()) {
      invalid = invalid || a[i].is_nan() || b[i].is_nan() || a[i].is_zero() || b[i].is_zero();
      infinite[negative ? 1 : 0] = true;
    }
  }
  if (invalid || (infinite[0] && infinite[1])) {
    return Real::nan();
  }
  if (infinite[0] || infinite[1]) {
    return Real::infinity(infinite[1]);
  }

  int top = core.exponent_floor;
  for (const Term& term : std::span(terms).first(count)) {
    top = std::max(top, term.exponent);
  }
  std::int64_t sum = 0;
  for (const Term& term : std::span(terms).first(count)) {
    const auto aligned = term.significand << (core.aligned_bits - term.fraction_bits) >>
                         std::min(top - term.exponent, 63);
    sum += term.negative ? -aligned : aligned;
  }
  const Real exact =
      Real::scaled(sum < 0, static_cast<Bits>(std::abs(sum)), top - core.aligned_bits);
  if (exact.is_finite_nonzero() && exact.exponent > f32.max_exponent) {
    return Real::infinity(exact.negative);
  }
  const Real rounded = decode(f32, encode(f32, exact, Rounding::zero));
  return rounded.is_zero() ? Real::zero() : rounded;
}

}  // namespace

std::span<const TensorCore> known_tensor_cores() { return cores; }

Bits tensor_dot(const TensorCore& core, std::span<const Real> a, std::span<const Real> b, Real c) {
  for (std::size_t first = 0; first < a.size(); first += core.block) {
    const auto count = std::min(core.block, a.size() - first);
    c = block_sum(core, a.subspan(first, count), b.subspan(first, count), c);
  }
  return c.is_nan() ? canonical_nan : encode(f32, c);
}

}  // namespace ulpscope
