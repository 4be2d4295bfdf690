#include "device/model/datapath.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "device/model/float_rules.h"

namespace ulpscope {
namespace {

/// significand x 2^(exponent - fraction bits). A subnormal keeps its format's least exponent.
struct Operand {
  std::int32_t significand;  // Signed. Of an infinity 1 or -1, of a NaN 0.
  int exponent;
  bool is_special;
};

Operand unpack(const Format& format, Word word) {
  const auto bits = static_cast<std::uint32_t>(word);
  const std::uint32_t steps = (bits & ((1U << (format.width - 1)) - 1)) >> format.padding_bits;
  const std::int32_t sign = 1 - 2 * static_cast<std::int32_t>(bits >> (format.width - 1));
  const auto largest = static_cast<std::uint32_t>(format.max_steps);
  if (steps > largest) {
    return {format.encoding == Encoding::ieee && steps == largest + 1 ? sign : 0, 0, true};
  }
  const std::uint32_t binade = std::max(steps >> format.fraction_bits, 1U) - 1;
  return {sign * static_cast<std::int32_t>(steps - (binade << format.fraction_bits)),
          static_cast<int>(binade) + format.min_exponent, false};
}

Operand unpack(const Format& format, const Real& value) {
  const std::int32_t sign = value.negative ? -1 : 1;
  if (!value.is_finite_nonzero()) {
    return {value.is_infinite() ? sign : 0, format.min_exponent, !value.is_zero()};
  }
  const int exponent = std::max(value.exponent, format.min_exponent);
  const int shift = 127 - format.fraction_bits + exponent - value.exponent;
  return {sign * static_cast<std::int32_t>(value.significand >> shift), exponent, false};
}

Word canonical_nan(const Format& format) { return static_cast<Word>(format.sign_mask() - 1); }

/// The terms of one step of the aligned scheme.
class Block {
 public:
  Block(const MmaForm& form, const Datapath& path, Word c)
      : form_(&form), path_(&path), top_(path.exponent_floor) {
    const Format& format = *form.accumulator;
    Operand term = admit(unpack(format, c), format);
    while (path.normalises_subnormal_c && !term.is_special && is_subnormal(term, format)) {
      term = {2 * term.significand, term.exponent - 1, false};
    }
    add(term.significand, term.exponent, format.fraction_bits, term.is_special);
  }

  void add_product(Operand a, Operand b) {
    a = admit(a, *form_->input);
    b = admit(b, *form_->input);
    if (path_->aligns_to_zero_products) {
      top_ = std::max(top_, a.exponent + b.exponent);
    }
    add(std::int64_t{a.significand} * b.significand, a.exponent + b.exponent,
        2 * form_->input->fraction_bits, a.is_special || b.is_special);
  }

  Word result() const {
    const Format& format = *form_->accumulator;
    if (invalid_ || (infinite_[0] && infinite_[1])) {
      return canonical_nan(format);
    }
    std::int64_t sum = 0;
    for (const Term& term : std::span(terms_).first(count_)) {
      const int shift = std::min(top_ - term.exponent + term_bits - path_->aligned_bits, 63);
      const std::int64_t sign = term.significand >> 63;
      sum += ((((term.significand ^ sign) - sign) >> shift) ^ sign) - sign;
    }
    Real exact =
        Real::scaled(sum < 0, static_cast<Bits>(std::abs(sum)), top_ - path_->aligned_bits);
    if (infinite_[0] || infinite_[1]) {
      exact = Real::infinity(infinite_[1]);
    } else if (exact.exponent > format.max_exponent) {
      exact = Real::infinity(exact.negative);  // Even when rounding toward zero.
    } else if (path_->flushes_subnormals && exact.is_below_normal(format)) {
      exact = Real::zero(exact.negative);
    }
    const Bits bits = encode(format, exact, path_->rounding) &
                      ~low_bits(format.fraction_bits - path_->result_bits);
    return bits == format.sign_mask() && !path_->keeps_negative_zero ? 0 : static_cast<Word>(bits);
  }

 private:
  static constexpr int term_bits = 48;  // Fraction bits of a term, and the most `aligned_bits`.
  static constexpr std::size_t most_products = 32;

  struct Term {
    std::int64_t significand;
    int exponent;
  };

  static bool is_subnormal(const Operand& operand, const Format& format) {
    return operand.significand != 0 && std::abs(operand.significand) >> format.fraction_bits == 0;
  }

  Operand admit(Operand operand, const Format& format) const {
    if (path_->flushes_subnormals && !operand.is_special && is_subnormal(operand, format)) {
      operand.significand = 0;
    }
    return operand;
  }

  void add(std::int64_t significand, int exponent, int fraction_bits, bool is_special) {
    if (is_special) {
      (significand == 0 ? invalid_ : infinite_[significand < 0 ? 1 : 0]) = true;
      return;
    }
    // Zeros and signs are handled by arithmetic here and in `result`: a branch on them mispredicts.
    exponent -= static_cast<int>(significand == 0) * (exponent - Datapath::no_floor);
    terms_[count_++] = {significand << (term_bits - fraction_bits), exponent};
    top_ = std::max(top_, exponent);
  }

  const MmaForm* form_;
  const Datapath* path_;
  std::array<Term, most_products + 1> terms_;
  std::size_t count_ = 0;
  int top_;
  std::array<bool, 2> infinite_{};  // By sign.
  bool invalid_ = false;
};

template <class Value>
[[gnu::flatten]] Word aligned_dot(const MmaForm& form, const Datapath& path,
                                  std::span<const Value> a, std::span<const Value> b, Word c) {
  for (std::size_t first = 0; first < a.size(); first += path.block) {
    Block block(form, path, c);
    for (auto index = first; index < std::min(first + path.block, a.size()); ++index) {
      block.add_product(unpack(*form.input, a[index]), unpack(*form.input, b[index]));
    }
    c = block.result();
  }
  return c;
}

Word dot_through_f16(const MmaForm& form, const Datapath& path, std::span<const Word> a,
                     std::span<const Word> b, Word c) {
  const Format& format = *form.accumulator;
  const MmaForm widened{form.instruction, &f16, &format};
  const auto widen = [&](Word word) { return unpack(f16, decode(*form.input, word)); };
  for (std::size_t first = 0; first < a.size(); first += form.length()) {
    Word products = 0;
    for (const std::size_t pair : {0U, 2U}) {
      Block block(widened, path, products);
      for (auto index = first + pair; index < first + form.length(); index += 4) {
        block.add_product(widen(a[index]), widen(b[index]));
        block.add_product(widen(a[index + 1]), widen(b[index + 1]));
      }
      products = block.result();
    }
    // Rounding twice is harmless: binary64 has more than twice the precision, plus two.
    const double sum = to_double(decode(format, products)) + to_double(decode(format, c));
    c = std::isnan(sum) ? canonical_nan(format)
                        : static_cast<Word>(encode(format, from_double(sum)));
  }
  return c;
}

class ScopedRounding {
 public:
  explicit ScopedRounding(Rounding rounding) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    std::fesetround(modes.at(static_cast<std::size_t>(rounding)));
  }
  ScopedRounding(const ScopedRounding&) = delete;
  ScopedRounding& operator=(const ScopedRounding&) = delete;
  ~ScopedRounding() { std::fesetround(before_); }

 private:
  int before_ = std::fegetround();
};

Word chain_of_fmas(Rounding rounding, std::span<const Word> a, std::span<const Word> b, Word c) {
  const ScopedRounding scope(rounding);
  // Volatile keeps the compiler from moving the arithmetic out of the scope.
  volatile double sum = std::bit_cast<double>(c);
  for (std::size_t index = 0; index < a.size(); ++index) {
    sum = gpu_fma<double>(std::bit_cast<double>(a[index]), std::bit_cast<double>(b[index]), sum);
  }
  return std::bit_cast<Word>(double{sum});
}

Word integer_dot(const MmaForm& form, const Datapath& path, std::span<const Word> a,
                 std::span<const Word> b, Word c) {
  const bool is_signed = form.input->encoding == Encoding::signed_integer;
  const auto sign = static_cast<std::int64_t>(is_signed ? form.input->sign_mask() : 0);
  const auto value = [sign](Word word) { return (static_cast<std::int64_t>(word) ^ sign) - sign; };
  std::int64_t sum = static_cast<std::int32_t>(c);
  for (std::size_t first = 0; first < a.size(); first += path.block) {
    for (auto index = first; index < std::min(first + path.block, a.size()); ++index) {
      sum += value(a[index]) * value(b[index]);
    }
    sum = form.saturates ? std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX) : sum;
  }
  return static_cast<std::uint32_t>(sum);
}

}  // namespace

Word model_dot(const MmaForm& form, const Datapath& path, std::span<const Word> operands) {
  const auto length = operands.size() / 2;
  const auto a = operands.first(length);
  const auto b = operands.subspan(length, length);
  switch (path.scheme) {
    case Datapath::Scheme::through_f16:
      return dot_through_f16(form, path, a, b, operands.back());
    case Datapath::Scheme::fma_chain:
      return chain_of_fmas(form.rounding, a, b, operands.back());
    case Datapath::Scheme::integer:
      return integer_dot(form, path, a, b, operands.back());
    default:
      return aligned_dot(form, path, a, b, operands.back());
  }
}

Word model_dot(const MmaForm& form, const Datapath& path, std::span<const Real> a,
               std::span<const Real> b, const Real& c) {
  return aligned_dot(form, path, a, b, static_cast<Word>(encode(*form.accumulator, c)));
}

MmaUnit modelled_unit(const MmaForm& form, const Datapath& path) {
  return [form, path](const MmaCases& cases) {
    std::vector<Word> results(cases.size());
    for (std::size_t index = 0; index < results.size(); ++index) {
      results[index] = model_dot(form, path, cases[index]);
    }
    return results;
  };
}

}  // namespace ulpscope
