#include "src/commands/sweep/input_space.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "reference/decimal.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

constexpr int most_pairs_log2 = 48;
constexpr int most_others_log2 = 32;

/// `width` is that of an encoding without its padding.
filter::Axis axis_of(const Format& format, int width, const std::optional<ValueRange>& range) {
  const auto half = filter::Wide{1} << (width - 1);
  filter::Axis axis{{0, half}, {half, half}};
  if (!range) {
    return axis;
  }
  if (format.is_integer()) {
    throw Error("--range needs a floating-point format, not {}", format.name);
  }
  for (const int side : {0, 1}) {
    const auto steps = steps_within(format, *range, side == 1);
    axis.first[side] += steps ? static_cast<filter::Wide>(steps->first) : 0;
    axis.count[side] = steps ? static_cast<filter::Wide>(steps->second - steps->first) + 1 : 0;
  }
  if (axis.size() == 0) {
    throw Error("--range holds no {} value", format.name);
  }
  return axis;
}

double size_of(const filter::Axis& axis) {
  return static_cast<double>(axis.count[0]) + static_cast<double>(axis.count[1]);
}

/// At least 4,096 blocks, in whole rows if one fits, and short enough for 32-bit counts. Shards and
/// checkpoints depend on this rule.
std::uint64_t large_block_length(std::uint64_t inputs, std::uint64_t row) {
  const auto wanted = std::clamp<std::uint64_t>(inputs >> 12, 1 << 18, 1 << 30);
  return row > wanted ? wanted : (wanted + row / 2) / row * row;
}

template <class Word>
void put_operands(const filter::Inputs& numbering, InputRun run, std::size_t arity, int width,
                  int padding, std::span<std::byte> bytes) {
  const auto put = [&](std::size_t place, filter::Wide encoding) {
    const auto word = static_cast<Word>(encoding << padding);
    std::memcpy(&bytes[place * sizeof word], &word, sizeof word);
  };
  const filter::Wide length = numbering.columns.size();
  filter::Wide row = run.first / length;
  filter::Wide column = run.first % length;
  for (std::size_t index = 0; index < run.size(); ++index) {
    put(index, numbering.rows.at(row));
    filter::Wide others = numbering.columns.at(column);
    for (auto position = arity - 1; position > 1; --position, others >>= width) {
      put(position * run.size() + index, others & ((filter::Wide{1} << width) - 1));
    }
    if (arity > 1) {
      put(run.size() + index, others);
    }
    if (++column == length) {
      column = 0;
      ++row;
    }
  }
}

}  // namespace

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

InputSpace::InputSpace(const Subject& subject, const Ranges& ranges,
                       std::uint64_t most_in_small_blocks)
    : format_(subject.format),
      arity_(subject.operation->arity),
      width_(format_->width - format_->padding_bits) {
  const filter::Axis first = axis_of(*format_, width_, ranges[0]);
  numbering_.columns =
      arity_ == 2 ? axis_of(*format_, width_, ranges[1])
                  : filter::Axis{{}, {filter::Wide{1} << width_ * static_cast<int>(arity_ - 1), 0}};
  const double inputs = size_of(first) * size_of(numbering_.columns);
  if (const int most = arity_ == 2 ? most_pairs_log2 : most_others_log2;
      inputs > std::ldexp(1, most)) {
    throw Error(
        "{} has 2^{:.1f} inputs in these ranges, and --exhaustive takes at most 2^{}; narrow them, "
        "as with --range 1:2{}",
        subject.operation->name, std::log2(inputs), most, arity_ == 2 ? " --range b=1:2" : "");
  }
  // A row is its operand's encoding, unless the inputs' numbers would then overflow.
  const bool rows_are_encodings = width_ <= 32 || arity_ == 1;
  numbering_.rows = rows_are_encodings ? axis_of(*format_, width_, std::nullopt) : first;
  const filter::Wide row = numbering_.columns.size();
  if (inputs > static_cast<double>(most_in_small_blocks)) {
    block_length_ = large_block_length(first.size() * row, row);
  } else if (arity_ == 1 && !format_->is_integer()) {
    // A unary function's blocks stay within a binade, so that each has a maximum of its own.
    block_length_ = std::min(block_length_, std::uint64_t{1} << format_->fraction_bits);
  }
  for (const int side : {0, 1}) {
    const filter::Wide rank = side == 0 ? 0 : first.count[0];
    const filter::Wide start = rows_are_encodings ? first.first[side] : rank;
    if (first.count[side] != 0) {
      add({start * row, (start + first.count[side]) * row - 1});
    }
  }
}

InputSpace InputSpace::within(InputRun run) const {
  InputSpace part;
  part.format_ = format_;
  part.arity_ = arity_;
  part.width_ = width_;
  part.numbering_ = numbering_;
  part.block_length_ = std::min<std::uint64_t>(block_length_, filter::block_size);
  part.add(run);
  return part;
}

void InputSpace::add(InputRun run) {
  size_ += run.size();
  for (std::uint64_t done = 0; done < run.size(); done += blocks_.back().size()) {
    const Input first = run.first + done;
    blocks_.push_back(
        {first, first + std::min(run.last - first, block_length_ - 1 - first % block_length_)});
  }
}

bool InputSpace::is_negative(Input input) const {
  return input / numbering_.columns.size() >= numbering_.rows.count[0];
}

bool InputSpace::continues(std::size_t index) const {
  return index > 0 && is_negative(blocks_[index].first) == is_negative(blocks_[index - 1].first);
}

std::size_t InputSpace::consecutive_from(std::size_t index) const {
  const auto rest = std::span(blocks_).subspan(index);
  const auto has_same_sign = [&](const InputRun& block) {
    return is_negative(block.first) == is_negative(rest.front().first);
  };
  return static_cast<std::size_t>(std::ranges::partition_point(rest, has_same_sign) - rest.begin());
}

std::vector<Bits> InputSpace::operands(Input input) const {
  return cases({input, input}).operands(0);
}

Cases InputSpace::cases(InputRun run) const {
  constexpr std::array by_size{put_operands<std::uint8_t>, put_operands<std::uint16_t>,
                               put_operands<std::uint32_t>, put_operands<std::uint64_t>};
  Cases cases(*format_, arity_, run.size());
  by_size.at(std::bit_width(format_->storage_bytes()) - 1)(numbering_, run, arity_, width_,
                                                           format_->padding_bits, cases.bytes());
  return cases;
}

std::vector<Input> InputSpace::binade_ends_of_second() const {
  std::vector<Input> ends;
  const filter::Axis& columns = numbering_.columns;
  const Input start = blocks_.front().first / columns.size() * columns.size();
  const auto in_binade = static_cast<filter::Wide>(low_bits(format_->fraction_bits));
  for (filter::Wide column = 0; arity_ == 2 && column < columns.size();
       column = ends.back() - start + 1) {
    const filter::Wide last_of_sign =
        (column < columns.count[0] ? columns.count[0] : columns.size()) - 1;
    ends.push_back(start + column);
    ends.push_back(start + std::min(last_of_sign, column + (~columns.at(column) & in_binade)));
  }
  return ends;
}

}  // namespace ulpscope::sweep
