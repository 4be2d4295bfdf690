#include "src/commands/explain/record/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reference/decimal.h"
#include "src/commands/common/replay.h"
#include "src/output/bit_fields.h"
#include "src/output/label.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

std::string reason_for(const Cut& cut, const std::string& rounding, bool increments) {
  if (rounding != "nearest" && rounding != "away") {
    return "something is left over, and the mode is " + direction_of(rounding);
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
  const auto result = number_text(delivery.format, delivery.bits);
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
  if (delivery.format == boolean.name) {
    return facts;
  }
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

std::string rounding_words(const Delivery& delivery) {
  static const std::map<std::string, std::string> fixed{{"exact", "exact"},
                                                        {"overflow", "overflows"},
                                                        {"invalid", "invalid"},
                                                        {"no-place", "does not fit"}};
  if (const auto found = fixed.find(delivery.decision); found != fixed.end()) {
    return found->second;
  }
  const bool goes_up =
      (delivery.decision == "increment") != delivery.unrounded.decimal.starts_with('-');
  return fmt::format("rounded {} by {:.3g} ULP", goes_up ? "up" : "down",
                     std::abs(delivery.ulp_error.value_or(0)));
}

std::string loss_in(const Step& step) {
  if (step.absorbed) {
    return fmt::format("the {} term is too small to change the other", *step.absorbed);
  }
  // Most subtractions lose one bit, so that is not worth mentioning.
  if (step.cancelled_bits.value_or(0) < 2) {
    return "";
  }
  return step.delivery.cut ? fmt::format("{} leading bits cancel", *step.cancelled_bits)
                           : fmt::format("all {} bits cancel", *step.cancelled_bits);
}

std::string format_words(const std::string& name) {
  static const std::map<std::string, std::string> usual{
      {"f16", "half precision"},   {"bf16", "bfloat16"},          {"f32", "single precision"},
      {"f64", "double precision"}, {"f80", "extended precision"}, {"f128", "quadruple precision"}};
  const auto found = usual.find(name);
  return found == usual.end() ? name : fmt::format("{} ({})", found->second, name);
}

std::string direction_of(const std::string& rounding) {
  static const std::map<std::string, std::string> words{
      {"nearest", "to nearest"}, {"zero", "toward zero"}, {"away", "ties away from zero"}};
  const auto found = words.find(rounding);
  return found == words.end() ? rounding : found->second;
}

std::string in_format(const std::string& format, const Request& request) {
  return "In " + format_words(format) +
         (request.rounding == "nearest" ? "" : ", rounding " + direction_of(request.rounding));
}

std::string number_text(const std::string& format, const std::string& bits) {
  const Format& its_format = *find_any_format(format);
  const Bits word = *from_hex(bits);
  if (its_format == boolean) {
    return word != 0 ? "true" : "false";
  }
  const Real value = decode(its_format, word);
  auto usual = to_decimal(its_format, word);
  if (!value.is_finite_nonzero() || its_format.is_integer()) {
    return usual;
  }
  constexpr std::size_t longest_in_full = 17;
  if (auto all = exact_decimal(value); all.size() <= longest_in_full) {
    return all;
  }
  if (usual.find('^') != usual.npos) {
    return usual;
  }
  constexpr int digits_of_binary32 = 9;
  return its_format.precision > f32.precision ? shortest_decimal(its_format, word)
                                              : with_digits(value, digits_of_binary32);
}

std::string label_of(const Evaluation& outcome) {
  if (outcome.target == "fused left" || outcome.target == "fused right") {
    return outcome.target == "fused left" ? "left product fused" : "right product fused";
  }
  return labelled(outcome.target, outcome.origin, outcome.uncertain);
}

std::string brief(const std::string& text, std::size_t most) {
  return text.size() <= most ? text : text.substr(0, most - 3) + "...";
}

std::string command_with(const Request& request, const std::vector<std::string>& more) {
  std::vector<std::string> words{"explain", request.subject};
  words.insert(words.end(), request.assignments.begin(), request.assignments.end());
  add_unless(words, "--format", join(request.formats, ","), "");
  add_unless(words, "--rounding", request.rounding, "nearest");
  for (const auto& target : request.targets) {
    words.insert(words.end(), {"-t", target});
  }
  add_unless(words, "--config", request.config.value_or(""), "");
  words.insert(words.end(), more.begin(), more.end());
  return command_text(words);
}

void group(Groups& groups, const std::string& text, const std::string& name) {
  const auto found = std::ranges::find(groups, text, &Groups::value_type::first);
  (found == groups.end() ? groups.emplace_back(text, std::vector<std::string>{}) : *found)
      .second.push_back(name);
}

std::string shortened(const std::string& decimal, std::size_t most) {
  const auto end = std::min(decimal.find('e'), decimal.size());
  if (end <= most + 3) {
    return decimal;
  }
  // Cutting digits before the point would hide the size of the number.
  if (const auto point = std::min(decimal.find('.'), end); point >= most) {
    const std::size_t first = decimal.starts_with('-') ? 2 : 1;
    return fmt::format("{}.{}...e+{}", decimal.substr(0, first),
                       decimal.substr(first, most - first - 1), point - first);
  }
  return decimal.substr(0, most) + "..." + decimal.substr(end);
}

std::string signed_ulps(double error) { return fmt::format("{:+.3g} ULP", error); }

}  // namespace ulpscope::explain
