#include "vectors/mma_cases.h"

#include <algorithm>

#include "vectors/sampler.h"

namespace ulpscope {
namespace {

enum class MmaRecipe : std::uint8_t {
  ordinary,
  wide,
  subnormal,
  cancelling,
  staircase,
  underflow,
  overflow,
  special,
  any_bits,
};
constexpr std::uint64_t recipe_count = static_cast<std::uint64_t>(MmaRecipe::any_bits) + 1;

class CaseWriter : Random {
 public:
  CaseWriter(const MmaForm& form, Random random, std::span<Word> words)
      : Random(random),
        input_(*form.input),
        accumulator_(*form.accumulator),
        a_(words.first(form.length())),
        b_(words.subspan(form.length(), form.length())),
        c_(words.back()) {}

  void write_integers() {
    const bool extremes = coin();
    for (const auto operands : {a_, b_}) {
      for (Word& word : operands) {
        const Bits edge = (coin() ? input_.sign_mask() : 0) - 1;
        const Bits drawn = extremes ? edge + static_cast<Bits>(between(0, 1)) : next();
        word = static_cast<Word>(drawn & low_bits(input_.width));
      }
    }
    // Mostly so near an end of the range that partial sums cross it.
    const Bits distance = bits(between(0, 3) == 0 ? 32 : between(0, 2 * input_.width + 4));
    c_ = static_cast<std::uint32_t>(coin() ? i32.sign_mask() + distance
                                           : i32.sign_mask() - 1 - distance);
  }

  void write(MmaRecipe recipe) {
    const int lowest = accumulator_.min_exponent - accumulator_.fraction_bits;
    const int anywhere = between(std::max(lowest, 2 * input_.min_exponent),
                                 std::min(accumulator_.max_exponent, 2 * input_.max_exponent));
    switch (recipe) {
      case MmaRecipe::ordinary:
        return fill(-4, 2);
      case MmaRecipe::wide:
        return fill(anywhere - 40, anywhere);
      case MmaRecipe::subnormal:
        fill(anywhere - 8, anywhere);
        for (Word& word : coin() ? a_ : b_) {
          word = value(input_, input_.min_exponent - between(0, input_.fraction_bits));
        }
        return thin_out();
      case MmaRecipe::cancelling:
        fill(anywhere - between(0, 30), anywhere);
        return cancel();
      case MmaRecipe::staircase: {
        // One large term, and the others where alignment or the last rounding cuts them.
        const int depth = coin() ? between(9, 28) : accumulator_.precision + between(-1, 3);
        fill(anywhere - depth - 2, anywhere - depth);
        if (coin()) {
          c_ = value(accumulator_, anywhere);
        } else {
          set_product(position(), anywhere);
        }
        return thin_out();
      }
      case MmaRecipe::underflow: {
        const int top = between(lowest - 3, accumulator_.min_exponent + 1);
        fill(top - between(0, 26), top);
        return thin_out();
      }
      case MmaRecipe::overflow:
        fill(accumulator_.max_exponent - 4, accumulator_.max_exponent + between(-1, 2));
        return coin() ? cancel() : thin_out();
      case MmaRecipe::special:
        fill(anywhere - 4, anywhere);
        thin_out();
        for (int count = between(1, 3); count > 0; --count) {
          const auto operands = coin() ? a_ : b_;
          const auto place = position();
          operands[place] = special(input_);
        }
        c_ = coin() ? special(accumulator_) : c_;
        return;
      case MmaRecipe::any_bits:
        // This also sets the low bits of TF32 operands, which the hardware must ignore.
        for (const auto operands : {a_, b_}) {
          std::ranges::generate(operands, [&] { return static_cast<Word>(bits(input_.width)); });
        }
        c_ = static_cast<Word>(bits(accumulator_.width));
        return thin_out();
    }
  }

 private:
  std::size_t position() { return next() % a_.size(); }

  /// A value with its leading bit at 2^exponent, or as near as the format allows. Powers of two
  /// and runs of ones make ties and carries.
  Word value(const Format& format, int exponent) {
    const Word drawn = next();
    const Word leading = Word{1} << format.fraction_bits;
    const Word style = drawn >> 61;
    const Word nonzero = style == 2 ? ~Word{0} : drawn;
    const Word fraction = style < 2 ? 0 : nonzero & (leading - 1);
    const int above = std::clamp(exponent - format.min_exponent, -format.fraction_bits,
                                 format.max_exponent - format.min_exponent);
    const Word steps = above < 0 ? (leading | fraction) >> -above
                                 : static_cast<Word>(above + 1) * leading + fraction;
    return (drawn >> 60 & 1) << (format.width - 1) |
           std::min(steps, static_cast<Word>(format.max_steps)) << format.padding_bits;
  }

  Word special(const Format& format) {
    const std::array<Bits, 6> steps{0,
                                    1,
                                    format.max_steps,
                                    format.max_steps + 1,
                                    format.max_steps + 1,
                                    low_bits(format.exponent_bits + format.fraction_bits)};
    const bool negative = coin();
    return static_cast<Word>(from_steps(format, negative, steps[next() % steps.size()]));
  }

  void set_product(std::size_t index, int exponent) {
    const int least = input_.min_exponent - 2;
    const int first = between(std::max(least, exponent - input_.max_exponent),
                              std::min(input_.max_exponent, exponent - least));
    a_[index] = value(input_, first);
    b_[index] = value(input_, exponent - first);
  }

  void fill(int low, int high) {
    for (std::size_t index = 0; index < a_.size(); ++index) {
      set_product(index, between(low, high));
    }
    c_ = between(0, 3) == 0 ? 0 : value(accumulator_, between(low, high));
  }

  /// Zeroes one operand of some products, or of nearly all.
  void thin_out() {
    const int kept_of_16 = between(0, 2) == 0 ? 16 : between(0, 6);
    for (std::size_t index = 0; index < a_.size(); ++index) {
      if (between(0, 15) >= kept_of_16) {
        (coin() ? a_ : b_)[index] &= static_cast<Word>(input_.sign_mask());
      }
    }
  }

  void cancel() {
    const std::size_t partner = 1 + next() % (a_.size() - 1);
    for (std::size_t index = 0; index < a_.size(); ++index) {
      if (index < (index ^ partner) && between(0, 7) != 0) {
        a_[index ^ partner] = a_[index] ^ static_cast<Word>(input_.sign_mask());
        b_[index ^ partner] = b_[index];
      }
    }
  }

  const Format& input_;
  const Format& accumulator_;
  std::span<Word> a_;
  std::span<Word> b_;
  Word& c_;
};

}  // namespace

MmaCases adversarial_mma_cases(const MmaForm& form, std::uint64_t seed, std::uint64_t first,
                               std::size_t count) {
  MmaCases cases(form.length(), count);
  for (std::size_t index = 0; index < count; ++index) {
    CaseWriter writer(form, Random(seed, first + index), cases[index]);
    if (form.input->is_integer()) {
      writer.write_integers();
    } else {
      writer.write(static_cast<MmaRecipe>((first + index) % recipe_count));
    }
  }
  return cases;
}

}  // namespace ulpscope
