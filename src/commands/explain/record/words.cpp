#include "src/commands/explain/record/words.h"

#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "src/program/expression/typed_value.h"

namespace ulpscope::explain {
namespace {

std::string reason_for(const Cut& cut, const std::string& rounding, bool increments) {
  if (rounding != "nearest" && rounding != "away") {
    return "something is left over, and the mode is " +
           (rounding == "zero" ? "toward zero" : rounding);
  }
  if (cut.guard == 0 || cut.round + cut.sticky > 0) {
    return cut.guard == 0 ? "less than half a ULP is left over"
                          : "more than half a ULP is left over";
  }
  if (rounding == "away") {
    return "a tie";
  }
  return increments ? "a tie, and the last bit is odd" : "a tie, and the last bit is even";
}

std::string decision_text(const Delivery& delivery, const std::string& rounding) {
  const Format& format = *find_any_format(delivery.format);
  const auto result = to_decimal(format, *from_hex(delivery.bits));
  if (delivery.decision == "overflow") {
    return fmt::format("too large for {}: it overflows to {}", format.name, result);
  }
  if (delivery.decision == "no-place") {
    return fmt::format("{} has no place for it; {}{} stands in", format.name,
                       format.is_integer() ? "C leaves the result undefined, and here " : "",
                       result);
  }
  if (delivery.decision == "invalid") {
    return "the operation is invalid for these operands";
  }
  if (delivery.decision == "exact") {
    return "nothing is left over";
  }
  const bool increments = delivery.decision == "increment";
  return reason_for(*delivery.cut, rounding, increments) +
         (increments ? ": add 1 in the last place" : ": drop it");
}

}  // namespace

std::vector<Fact> rounding_facts(const Delivery& delivery, const std::string& rounding) {
  std::vector<Fact> facts;
  if (const auto& cut = delivery.cut) {
    facts.emplace_back(
        "binary", fmt::format("{}{} x 2^{}, then guard {}, round {}, sticky {}",
                              delivery.unrounded.decimal.starts_with('-') ? "-" : "", cut->kept,
                              cut->exponent, cut->guard, cut->round, cut->sticky));
  }
  if (delivery.cut || delivery.decision != "exact") {
    facts.emplace_back("decision", decision_text(delivery, rounding));
  }
  return facts;
}

std::string shortened(const std::string& decimal, std::size_t most) {
  const auto end = std::min(decimal.find('e'), decimal.size());
  return end <= most + 3 ? decimal : decimal.substr(0, most) + "..." + decimal.substr(end);
}

std::string signed_ulps(double error) { return fmt::format("{:+.3g} ULP", error); }

}  // namespace ulpscope::explain
