#include "src/commands/audit/routine/constants.h"

#include <algorithm>
#include <cmath>

#include "device/kernels/model_addresses.h"

namespace ulpscope::audit {
namespace {

constexpr double largest_constant = 1e6;

struct Constant {
  double size;
  bool is_limit;  // A comparison has it, or a minimum or maximum.
  std::uint32_t line;
};

/// A constant that is only copied has no type, but whole numbers and addresses would be tiny as
/// floating-point numbers.
const Format* format_of_operand(const ptx::Program& program, const ptx::Step& step,
                                ptx::Register value) {
  if (step.op != "mov" && step.op != "selp" && step.op != "store") {
    return step.from.width != 0 ? step.from.format : step.type.format;
  }
  const ptx::RegisterFacts& facts = program.registers[value];
  const bool is_address = ulpscope_addresses::number_at(*facts.constant) < program.objects.size() &&
                          ulpscope_addresses::offset_at(*facts.constant) < 1U << 31;
  if (facts.is_wide) {
    return is_address ? nullptr : &f64;
  }
  return &f32;
}

std::vector<Constant> constants_in(const ptx::Program& program) {
  std::vector<Constant> found;
  for (const ptx::Step& step : program.steps) {
    for (const ptx::Register value : step.in) {
      const auto bits = program.registers[value].constant;
      const Format* format = bits ? format_of_operand(program, step, value) : nullptr;
      const double size =
          format == nullptr ? 0
                            : std::abs(to_double(decode(*format, *bits & low_bits(format->width))));
      if (size > 1e-30 && size <= largest_constant) {
        found.push_back({size, step.op.starts_with("setp.") || step.op == "min" || step.op == "max",
                         step.line.line});
      }
    }
  }
  return found;
}

bool are_within(double a, double b, double share) { return std::abs(a - b) <= share * a; }

/// As far as a float's rounding goes.
bool are_alike(double a, double b) { return are_within(a, b, 0x1p-21); }

std::vector<Constant> own_limits(std::vector<Constant> own, const std::vector<Constant>& other) {
  std::erase_if(own, [&](const Constant& one) {
    return !one.is_limit || std::ranges::any_of(other, [&](const Constant& theirs) {
      return are_alike(one.size, theirs.size);
    });
  });
  return own;
}

}  // namespace

Constants::Constants(const Sides& sides) {
  const auto first = constants_in(sides.versions.front()->as_written.program());
  std::set<double> sizes{1};
  for (const auto& version : sides.versions) {
    const auto own = constants_in(version->as_written.program());
    std::ranges::transform(own, std::inserter(sizes, sizes.end()), &Constant::size);
    const auto their_limits = own_limits(first, own);
    for (const Constant& mine : own_limits(own, first)) {
      const auto theirs = std::ranges::find_if(
          their_limits, [&](const Constant& one) { return are_within(mine.size, one.size, 0.05); });
      if (theirs != their_limits.end()) {
        near_limits = fmt::format(
            "{} compares with {:.8g} at line {}, and {} with {:.8g} at line {}, and no input fell "
            "between the two",
            version->name, mine.size, mine.line, sides.versions.front()->name, theirs->size,
            theirs->line);
      }
    }
  }
  all.assign(sizes.begin(), sizes.end());
  for (std::size_t index = 0; index < all.size(); ++index) {
    if ((index == 0 || !are_alike(all[index], all[index - 1])) &&
        (index + 1 == all.size() || !are_alike(all[index], all[index + 1]))) {
      unambiguous.push_back(all[index]);
    }
  }
}

}  // namespace ulpscope::audit
