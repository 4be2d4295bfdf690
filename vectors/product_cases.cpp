#include "vectors/product_cases.h"

#include <algorithm>

#include "vectors/special_cases.h"

namespace ulpscope {
namespace {

enum class Style : std::uint8_t {
  uniform,
  positive,
  few_bits,  // Every tensor-core format holds these, so only the accumulation can lose anything.
  sparse,    // Few terms make readable witnesses.
  cancelling,
  tiny,
  wide,
  special,
};
constexpr std::uint64_t style_count = 8;

Real draw_value(Sampler& sampler, Style style, std::size_t position) {
  switch (style) {
    case Style::positive:
      return sampler.uniform({0, 1});
    case Style::few_bits: {
      const Real magnitude = Real::scaled(false, sampler.significand(bf16.precision));
      const int exponent = sampler.between(-7, 3);
      return sampler.with_random_sign(at_exponent(magnitude, exponent));
    }
    case Style::sparse: {
      const Bits magnitude = bit(sampler.between(0, 13)) | 1;
      const Real value = at_exponent(Real::scaled(false, magnitude), -sampler.between(0, 1) * 12);
      return position < 2 ? value : Real::zero();
    }
    case Style::tiny:
      return sampler.with_exponent(sampler.between(-75, -60));
    case Style::wide:
      return sampler.with_exponent(sampler.between(-28, 16));
    case Style::special: {
      static const auto specials = special_values(f32, 24);
      const auto choice = static_cast<std::size_t>(sampler.between(0, 299));
      return choice < specials.size() ? decode(f32, specials[choice]) : sampler.moderate();
    }
    default:
      return sampler.uniform({-1, 1});
  }
}

void draw_line(Random random, Style style, bool is_row, std::span<Real> line) {
  Sampler sampler(f32, random);
  for (std::size_t position = 0; position < line.size(); ++position) {
    if (style == Style::cancelling && position % 2 == 1) {
      line[position] = is_row ? -sampler.near(line[position - 1]) : line[position - 1];
    } else {
      line[position] = draw_value(sampler, style, position);
    }
  }
}

}  // namespace

void draw_dot(std::uint64_t seed, std::uint64_t index, std::span<Real> operands) {
  const auto style = static_cast<Style>(index % style_count);
  draw_line(Random(seed, 2 * index), style, true, operands.first(dot_length));
  draw_line(Random(seed, 2 * index + 1), style, false, operands.last(dot_length));
}

void draw_matmul_element(std::uint64_t seed, std::uint64_t index, std::span<Real> operands) {
  const auto tile = index / (tile_rows * tile_columns);
  const auto style = static_cast<Style>(tile % style_count);
  const auto first_line = tile * (tile_rows + tile_columns);
  draw_line(Random(seed, first_line + index / tile_columns % tile_rows), style, true,
            operands.first(dot_length));
  draw_line(Random(seed, first_line + tile_rows + index % tile_columns), style, false,
            operands.last(dot_length));
}

}  // namespace ulpscope
