#include "src/commands/common/result_words.h"

#include <fmt/core.h>

#include "reference/decimal.h"
#include "src/output/label.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string decimal_of(const std::string& format_name, const std::string& hex) {
  const Format* format = find_format(format_name);
  const auto bits = from_hex(hex);
  return format != nullptr && bits ? to_decimal(*format, *bits) : hex;
}

bool is_zero(const std::string& hex) { return from_hex(hex) == Bits{0}; }

template <class Spell>
std::string describe_witness(const Result& result, const Witness& witness, const Spell& spell) {
  std::vector<std::string> terms;
  const auto& inputs = witness.inputs;
  const bool is_product = result.family == "matrix" || result.family == "tensor";
  const bool is_long = result.study && !result.study->tensor;
  const auto count = is_product ? inputs.size() / 2 : inputs.size();
  for (std::size_t position = 0; !is_long && position < count; ++position) {
    const auto term = spell(result.format, inputs[position]);
    if (!is_product) {
      terms.push_back(term);
    } else if (!is_zero(inputs[position]) || !is_zero(inputs[count + position])) {
      // A tensor core's result depends on where a product stands.
      const auto place = result.study ? fmt::format("[{}]", position) : "";
      terms.push_back(place + term + "*" + spell(result.format, inputs[count + position]));
    }
  }
  if (result.study) {
    terms.push_back(is_long || inputs.empty() ? "..." : spell(result.result_format, inputs.back()));
  }
  auto text = fmt::format("{}({}) = {}", result.op, join(terms, is_product ? " + " : ", "),
                          spell(result.result_format, witness.got));
  if (witness.got_flags && witness.expected_flags) {
    return text + fmt::format(" raises {}, not {}", *witness.got_flags, *witness.expected_flags);
  }
  return witness.got == witness.expected
             ? text
             : text + ", not " + spell(result.result_format, witness.expected);
}

}  // namespace

std::string describe_subject(const std::string& op, const std::string& format,
                             const std::string& rounding) {
  return op + " " + format + (rounding == "nearest" ? "" : " " + rounding);
}

std::string describe_subject(const Result& result) {
  return describe_subject(result.op, result.format, result.rounding) +
         (result.study ? " " + result.study->variant : "");
}

std::string describe_bound(const Result& result) {
  return result.bound.value_or("") + (result.bound_source ? " (" + *result.bound_source + ")" : "");
}

std::string label_of(const Result& result) { return labelled(result.target, result.origin); }

std::string witness_in_hex(const Result& result, const Witness& witness) {
  return describe_witness(
      result, witness, [](const std::string& /*format*/, const std::string& hex) { return hex; });
}

std::string witness_in_decimal(const Result& result, const Witness& witness) {
  return describe_witness(result, witness, decimal_of);
}

std::string witness_in_words(const Result& result, const Witness& witness) {
  const bool look_alike =
      witness.got != witness.expected && decimal_of(result.result_format, witness.got) ==
                                             decimal_of(result.result_format, witness.expected);
  return look_alike ? witness_in_hex(result, witness) : witness_in_decimal(result, witness);
}

std::string describe_unlike_twins(const std::vector<std::string>& twins) {
  return fmt::format(
      "its bits differ from those of {}, though device, driver and flags are the same",
      join(twins, ", "));
}

}  // namespace ulpscope
