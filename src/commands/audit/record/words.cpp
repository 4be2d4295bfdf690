#include "src/commands/audit/record/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/commands/common/replay.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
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

std::string label_of(const AuditedTarget& target) {
  return label_of(target.function, labelled(target.target, target.origin));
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
    const bool is_for_reader = separator != ",";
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

std::string ulps_text(double ulps) {
  for (const auto& [limit, name] :
       {std::pair{1e12, "trillion"}, {1e9, "billion"}, {many_ulps, "million"}}) {
    if (ulps > limit) {
      return fmt::format("over a {} ULP", name);
    }
  }
  return error_text(ulps) + " ULP";
}

std::string cause_sentence(const CauseExplanation& cause) {
  auto what = cause.description;
  if (constexpr std::string_view any = "the library function";
      cause.call && what.starts_with(any)) {
    what.replace(0, any.size(), "the math library's " + *cause.call);
  } else if (cause.call) {
    what = fmt::format("in {}, {}", *cause.call, what);
  }
  const auto targets = listed(cause.targets, cause.targets.size());
  const bool is_undefined = cause.standard == "undefined" && !cause.clause.empty();
  return fmt::format("{} {}, {}{} ({}).", targets.find(" on ") == std::string::npos ? "On" : "In",
                     targets, what, is_undefined ? ", which the language leaves undefined" : "",
                     cause.kind);
}

std::string cause_name(const CauseExplanation& cause) {
  if (cause.routines) {
    return "vector versions of math functions";
  }
  if (cause.kind == name_of(Kind::math_library) && cause.call) {
    const bool is_gpu = std::ranges::all_of(cause.targets, [](const std::string& target) {
      return target.starts_with("sm_") || target.starts_with("cuda");
    });
    return (is_gpu ? "the GPU's " : "the math library's ") + *cause.call;
  }
  if (cause.description.ends_with("adds the same terms in another order")) {
    return "another order of adding";
  }
  return std::string(plain_name_of(cause.kind));
}

std::string origin_text(const std::vector<CauseExplanation>& causes) {
  std::vector<std::string> names;
  for (const CauseExplanation& cause : causes) {
    add_once(names, cause_name(cause));
  }
  if (names == std::vector{std::string(plain_name_of(name_of(Kind::unexplained)))}) {
    return "has no known cause";
  }
  constexpr std::size_t most_named = 5;
  if (names.size() > 2 && names.size() <= most_named) {
    names.end()[-2] += ",";  // A name may have an "and" of its own.
  }
  return "comes from " + listed(names, most_named);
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
