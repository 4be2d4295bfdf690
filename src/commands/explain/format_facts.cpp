#include "src/commands/explain/format_facts.h"

#include <algorithm>

#include "src/commands/explain/target_walk.h"
#include "src/program/expression/typed_value.h"
#include "support/error.h"

namespace ulpscope::explain {
namespace {

Edge edge_at(const Format& format, Bits input) {
  const Real whole = round_to_integral(decode(f64, input), Rounding::zero);
  const auto converted = round_to(format, decode(f64, input), Rounding::zero);
  const auto bits = to_hex(format, converted.bits);
  Edge edge{to_hex(f64, input), converted.representable ? std::optional(bits) : std::nullopt, bits,
            std::nullopt, describe_flags(converted.flags)};
  if (whole.is_finite()) {
    const int shift = 127 - whole.exponent;
    const Bits magnitude = whole.is_zero() || shift < 0 ? 0 : whole.significand >> shift;
    edge.wrapped =
        to_hex(format, (whole.negative ? -magnitude : magnitude) & low_bits(format.width));
  }
  return edge;
}

/// At each end, the last whole number of binary64 that fits and the first that does not.
std::vector<Bits> edge_inputs(const Format& format) {
  Arithmetic arithmetic(f64, Rounding::nearest);
  std::vector<Bits> inputs;
  for (const bool negative : {false, true}) {
    const Real limit = extreme_value(format, negative);
    inputs.push_back(encode(f64, limit, Rounding::zero));
    inputs.push_back(encode(f64, arithmetic.add(limit, Real::scaled(negative, 1)),
                            negative ? Rounding::down : Rounding::up));
  }
  for (const Real& value :
       {from_double(-0.75), Real::infinity(), Real::infinity(true), Real::nan()}) {
    inputs.push_back(encode(f64, value));
  }
  return inputs;
}

}  // namespace

FormatFacts describe_format(const Format& format, const std::optional<Real>& also) {
  const auto limit = [&](bool negative) {
    return to_hex(format, encode(format, extreme_value(format, negative)));
  };
  FormatFacts facts{std::string(format.name), limit(true), limit(false)};
  if (!format.is_integer()) {
    facts.least_normal = to_hex(format, from_steps(format, false, bit(format.fraction_bits)));
    facts.least_subnormal = to_hex(format, from_steps(format, false, 1));
    return facts;
  }
  auto inputs = edge_inputs(format);
  if (also) {
    std::erase(inputs, encode(f64, *also));
    inputs.insert(inputs.begin(), encode(f64, *also));
  }
  for (const Bits input : inputs) {
    facts.edges.push_back(edge_at(format, input));
  }
  return facts;
}

void convert_edges(std::vector<FormatFacts>& formats, OperationBuild& build) {
  std::vector<std::pair<FormatFacts*, Subject>> conversions;
  for (auto& facts : formats) {
    const Subject subject{find_operation("to_" + facts.format), &f64};
    if (facts.edges.empty()) {
      continue;
    }
    if (subject.operation == nullptr || !build.supports(subject)) {
      throw Error("it has no conversion from f64 to {}", facts.format);
    }
    build.add(subject);
    conversions.emplace_back(&facts, subject);
  }
  for (const auto& [facts, subject] : conversions) {
    for (Edge& edge : facts->edges) {
      const auto cases = repeated_case(f64, std::array{*from_hex(edge.input)});
      edge.results.push_back(
          to_hex(subject.result_format(), build.run(subject, cases, false).results[0]));
    }
  }
}

}  // namespace ulpscope::explain
