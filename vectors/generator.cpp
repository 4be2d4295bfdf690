#include "vectors/generator.h"

#include <algorithm>

#include "support/hash.h"
#include "vectors/product_cases.h"
#include "vectors/special_cases.h"

namespace ulpscope {
namespace {

std::uint64_t drawn_at_first_level(const Operation& operation) {
  switch (operation.family) {
    case Family::arithmetic:
      return 8192;
    case Family::pattern:
      return 4096;
    default:
      return 2048 / operation.relative_cost;
  }
}

}  // namespace

Generator::Generator(const Operation& operation, const Format& format, int level,
                     std::uint64_t seed)
    : operation_(&operation),
      format_(&format),
      seed_(hash64(operation.name + " " + std::string(format.name), seed)),
      recipes_(recipes_for(operation, format)) {
  const std::uint64_t drawn = drawn_at_first_level(operation) << (4 * (level - 1));
  const auto input_bits =
      static_cast<std::size_t>(format.width - format.padding_bits) * operation.arity;
  exhaustive_ = input_bits < 64 && (std::uint64_t{1} << input_bits) <= 2 * drawn;
  if (exhaustive_) {
    size_ = std::uint64_t{1} << input_bits;
  } else {
    special_cases_ = special_cases(operation, format);
    size_ = special_cases_.size() + drawn;
  }
}

void Generator::enumerate(std::uint64_t index, std::span<Bits> operands) const {
  const int width = format_->width - format_->padding_bits;
  for (Bits& operand : operands) {
    operand = (index & low_bits(width)) << format_->padding_bits;
    index >>= width;
  }
}

void Generator::draw(std::uint64_t index, std::span<Real> values) const {
  if (operation_->family == Family::matrix) {
    (operation_->name == "matmul" ? draw_matmul_element : draw_dot)(seed_, index, values);
  } else {
    Sampler sampler(*format_, Random(seed_, index));
    recipes_[index % recipes_.size()](sampler, *operation_, values);
  }
}

Cases Generator::cases(std::uint64_t first, std::size_t count) const {
  Cases cases(*format_, operation_->arity, count);
  std::vector<Real> values(operation_->arity);
  std::vector<Bits> operands(operation_->arity);
  for (std::uint64_t index = first; index < first + count; ++index) {
    if (exhaustive_) {
      enumerate(index, operands);
    } else if (index < special_cases_.size()) {
      operands = special_cases_[index];
    } else {
      draw(index - special_cases_.size(), values);
      std::ranges::transform(values, operands.begin(),
                             [&](const Real& value) { return encode(*format_, value); });
    }
    cases.set(index - first, operands);
  }
  return cases;
}

}  // namespace ulpscope
