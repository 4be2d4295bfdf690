#include "src/commands/sweep/input_space.h"

#include <algorithm>

#include "device/kernels/sweep_summary.h"
#include "reference/decimal.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::sweep {

ValueRange parse_range(const std::string& text) {
  const auto colon = text.find(':');
  const auto end = [&](std::string_view part, bool is_low) {
    const auto value = trim(part).empty() ? Real::infinity(is_low) : parse_number(trim(part));
    if (colon == std::string::npos || !value || value->is_nan()) {
      throw Error("--range takes LO:HI, such as -1:0x1p10, not '{}'", excerpt(text));
    }
    return *value;
  };
  const ValueRange range{end(text.substr(0, colon), true), end(text.substr(colon + 1), false)};
  if (compare(range.low, range.high) > 0) {
    throw Error("--range {}: the low end is above the high end", excerpt(text));
  }
  return range;
}

std::optional<std::pair<Bits, Bits>> steps_within(const Format& format, const ValueRange& range,
                                                  bool negative) {
  const Real inner = negative ? -range.high : range.low;
  const Real outer = negative ? -range.low : range.high;
  // A range that ends at zero holds the zero of the sign written; one that crosses it holds both.
  if (outer.negative) {
    return std::nullopt;
  }
  const Bits most = format.max_steps + (format.encoding == Encoding::ieee ? 1 : 0);
  const Bits first =
      inner.negative ? 0 : steps_from_zero(format, encode(format, inner, Rounding::up));
  const Bits last = std::min(most, steps_from_zero(format, encode(format, outer, Rounding::down)));
  const bool holds_first =
      first <= last && range.contains(decode(format, from_steps(format, negative, first)));
  return holds_first ? std::optional(std::pair(first, last)) : std::nullopt;
}

bool InputSpace::is_enumerable(const Subject& subject) {
  return static_cast<std::size_t>(subject.format->width - subject.format->padding_bits) *
             subject.operation->arity <=
         32;
}

InputSpace::InputSpace(const Subject& subject, const std::optional<ValueRange>& range)
    : format_(subject.format),
      arity_(subject.operation->arity),
      width_(format_->width - format_->padding_bits) {
  if (range && format_->is_integer()) {
    throw Error("--range needs a floating-point format, not {}", format_->name);
  }
  const int others = width_ * static_cast<int>(arity_ - 1);
  const auto half = std::uint64_t{1} << (width_ - 1);
  for (const bool negative : {false, true}) {
    const auto steps =
        range ? steps_within(*format_, *range, negative) : std::pair<Bits, Bits>(0, half - 1);
    if (steps) {
      const std::uint64_t sign = negative ? half : 0;
      add((sign + static_cast<std::uint64_t>(steps->first)) << others,
          ((sign + static_cast<std::uint64_t>(steps->second) + 1) << others) - 1);
    }
  }
  if (blocks_.empty()) {
    throw Error("--range holds no {} value", format_->name);
  }
}

void InputSpace::add(std::uint64_t first, std::uint64_t last) {
  size_ += last - first + 1;
  // A unary function's blocks stay within a binade, so that each has a maximum of its own.
  const std::uint64_t longest =
      arity_ == 1 && !format_->is_integer()
          ? std::min<std::uint64_t>(filter::block_size, std::uint64_t{1} << format_->fraction_bits)
          : filter::block_size;
  for (; first <= last; first = (first | (longest - 1)) + 1) {
    blocks_.push_back({static_cast<std::uint32_t>(first),
                       static_cast<std::uint32_t>(std::min(last, first | (longest - 1)))});
  }
}

bool InputSpace::is_negative(std::uint32_t input) const {
  return input >> (static_cast<std::size_t>(width_) * arity_ - 1) != 0;
}

bool InputSpace::continues(std::size_t index) const {
  return index > 0 && is_negative(blocks_[index].first) == is_negative(blocks_[index - 1].first);
}

void InputSpace::split(std::uint32_t input, std::span<Bits> operands) const {
  std::uint64_t rest = input;
  for (auto position = arity_; position-- > 0; rest >>= width_) {
    operands[position] = (rest & low_bits(width_)) << format_->padding_bits;
  }
}

std::vector<Bits> InputSpace::operands(std::uint32_t input) const {
  std::vector<Bits> all(arity_);
  split(input, all);
  return all;
}

Cases InputSpace::cases(InputRun run) const {
  Cases cases(*format_, arity_, run.size());
  std::vector<Bits> all(arity_);
  for (std::uint32_t index = 0; index < run.size(); ++index) {
    split(run.first + index, all);
    cases.set(index, all);
  }
  return cases;
}

}  // namespace ulpscope::sweep
