#include "src/judge/opencl_flushing.h"

#include <algorithm>

#include "reference/evaluate.h"
#include "reference/measures.h"

namespace ulpscope {
namespace {

/// Each subnormal operand as it is, as +0 and as -0. The first choice changes nothing.
std::vector<std::vector<Bits>> choices_of(const Format& format, std::span<const Bits> operands) {
  std::vector<std::vector<Bits>> choices{{operands.begin(), operands.end()}};
  for (std::size_t position = 0; position < operands.size(); ++position) {
    if (decode(format, operands[position]).is_below_normal(format)) {
      for (auto choice : std::vector(choices)) {
        for (const bool negative : {false, true}) {
          choice[position] = from_steps(format, negative, 0);
          choices.push_back(choice);
        }
      }
    }
  }
  return choices;
}

}  // namespace

Causes flushing_that_opencl_allows(const Subject& subject, std::span<const Bits> operands,
                                   Bits got) {
  const Format& format = *subject.format;
  if (is_compound(subject.operation->family) || subject.result_format() != format) {
    return {};
  }
  for (const auto& choice : choices_of(format, operands)) {
    const Expected then = evaluate(subject, choice);
    const bool steps_over =
        subject.operation->name == "nextafter" &&
        got == from_steps(format, then.exact.negative, bit(format.fraction_bits));
    if (then.exact.is_below_normal(format) && (decode(format, got).is_zero() || steps_over)) {
      return {Cause::flushed_result};
    }
    if (!std::ranges::equal(choice, operands) && same_value(format, got, then.rounded.bits)) {
      return {Cause::flushed_input};
    }
  }
  return {};
}

}  // namespace ulpscope
