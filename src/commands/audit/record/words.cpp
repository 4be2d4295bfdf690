#include "src/commands/audit/record/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/commands/common/replay.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

/// Returns `hex` itself if the record has an unknown format or malformed bits.
std::string decimal_of(std::string_view format_name, const std::string& hex) {
  const Format* format = format_name == boolean.name ? &boolean : find_format(format_name);
  const auto bits = from_hex(hex);
  return format == nullptr || !bits ? hex : to_decimal(*format, *bits & low_bits(format->width));
}

/// A long array by its first values, or by the few that differ from the rest.
std::string in_brief(const std::string& name, const std::vector<std::string>& values) {
  constexpr std::size_t most_shown = 8;
  if (values.size() <= most_shown) {
    return join(values, ", ");
  }
  auto sorted = values;
  std::ranges::sort(sorted);
  const std::string& usual = sorted[sorted.size() / 2];
  std::vector<std::string> others;
  for (std::size_t index = 0; index < values.size() && others.size() <= most_shown; ++index) {
    if (values[index] != usual) {
      others.push_back(fmt::format("{}[{}]={}", name, index, values[index]));
    }
  }
  if (others.size() > std::min(most_shown, values.size() / 2)) {
    return fmt::format("{}, {} and {} more", values[0], values[1], with_commas(values.size() - 2));
  }
  return fmt::format("{} times {}{}", with_commas(values.size()), usual,
                     others.empty() ? "" : ", except " + join(others, ", "));
}

}  // namespace

std::string label_of(const std::optional<std::string>& function, const std::string& target) {
  return function ? *function + " on " + target : target;
}

std::string inputs_text(const FunctionReport& function, const AuditWitness& witness,
                        std::string_view separator) {
  std::vector<std::string> inputs;
  for (const auto& [name, bits, is_array] : witness.inputs.all) {
    const auto parameter = std::ranges::find(function.parameters, name, &AuditedParameter::name);
    std::vector<std::string> values;
    for (const auto& one : bits) {
      const std::string format = parameter == function.parameters.end() ? "" : parameter->format;
      const auto text = decimal_of(format, one);
      const bool has_payload = text.ends_with("NaN") && text != one &&
                               encode(*find_format(format), *parse_number(text)) != from_hex(one);
      values.push_back(has_payload ? one : text);
    }
    const bool is_for_reader = function.routine && separator != ",";
    inputs.push_back(
        name + "=" +
        (!is_array
             ? join(values, "")
             : "[" + (is_for_reader ? in_brief(name, values) : join(values, separator)) + "]"));
  }
  return join(inputs, separator);
}

std::string value_text(const AuditWitness& witness, const std::string& bits) {
  return bits + "  " + decimal_of(witness.format, bits);
}

std::string error_text(double ulps) {
  return ulps >= 100 && ulps < 1e9
             ? with_commas(static_cast<unsigned long long>(std::llround(ulps)))
             : fmt::format("{:.3g}", ulps);
}

std::string time_text(double nanoseconds) {
  if (nanoseconds < 999) {
    return fmt::format("{:.3g} ns", nanoseconds);
  }
  return nanoseconds < 999e3 ? fmt::format("{:.3g} us", nanoseconds / 1e3)
                             : fmt::format("{:.3g} ms", nanoseconds / 1e6);
}

std::string cause_sentence(const CauseExplanation& cause) {
  auto text = fmt::format("{}{} on {}: {}", cause.kind, cause.call ? " in " + *cause.call : "",
                          join(cause.targets, ", "), cause.description);
  if (cause.kind == "unexplained" || cause.clause.empty()) {
    return text;
  }
  if (cause.standard == "undefined") {
    return text + ", which the language leaves undefined";
  }
  return text + fmt::format(" (IEEE 754 {} {} it)", cause.clause,
                            cause.standard == "permitted" ? "permits" : "forbids");
}

std::string replay_command(const FunctionRequest& request, const std::optional<std::string>& config,
                           const std::string& selector, const std::vector<OptionValues>& more) {
  std::vector<std::string> words{"audit"};
  const auto add = [&](const std::string& option, const std::vector<std::string>& values) {
    for (const auto& value : values) {
      if (value.starts_with('-')) {
        words.push_back(option + "=" + value);
      } else if (!value.empty()) {
        words.insert(words.end(), {option, value});
      }
    }
  };
  words.resize(request.file ? 2 : 1, request.file.value_or(""));
  words.insert(words.end(), request.other_files.begin(), request.other_files.end());
  add("--function", {selector});
  add("--setup", {request.setup.value_or("")});
  add("--compile-commands", {request.compile_commands.value_or("")});
  add("--expr", {request.expr.value_or("")});
  add("--format", {request.format.value_or("")});
  add("-I", request.includes);
  add("-D", request.defines);
  add("--length", request.lengths);
  add("--spec", {request.spec.value_or("")});
  add("--grid", {request.grid.value_or("")});
  add("--block", {request.block.value_or("")});
  add("--shared", {request.shared ? std::to_string(*request.shared) : ""});
  add("--against", {request.against.value_or("")});
  add("--pair", request.pairs);
  add("--config", {config.value_or("")});
  add("-t", request.targets);
  for (const auto& [option, values] : more) {
    add(option, values);
  }
  return command_text(words);
}

}  // namespace ulpscope::audit
