#include "src/commands/explain/explain.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/commands/common/skipped.h"
#include "src/commands/explain/format_facts.h"
#include "src/commands/explain/real_arithmetic.h"
#include "src/commands/explain/steps.h"
#include "src/commands/explain/storage.h"
#include "src/commands/explain/target_walk.h"
#include "src/commands/explain/tensor_walk.h"
#include "src/targets/choice.h"
#include "src/targets/environment.h"
#include "src/targets/names.h"
#include "src/targets/user_function.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

using Formats = std::vector<const Format*>;

Formats named_formats(const Request& request) {
  Formats formats;
  for (const auto& name : request.formats) {
    formats.push_back(&any_format_named(name));
  }
  return formats;
}

template <class Work>
void on_each_target(Record& record, const Work& work) {
  for (const auto& recipe : chosen_recipes(record.request.targets, record.request.config, {})) {
    try {
      OperationBuild build(recipe);
      work(build);
    } catch (const Error& error) {
      record.skipped.push_back({recipe.spec.text, error.what()});
    }
  }
}

/// Without `value`, only the formats themselves.
void explain_value(Record& record, const std::optional<TypedValue>& value, Formats formats) {
  if (formats.empty()) {
    formats = value->pattern ? value->likely_formats()
                             : Formats{&f32, &f64, &tf32, &f16, &bf16, &e5m2, &e4m3};
  }
  if (formats.empty()) {
    throw Error("no usual format has {} bits, as {} does; name one with --format",
                value->pattern_width, excerpt(value->text));
  }
  for (const Format* format : formats) {
    if (value) {
      record.values.push_back(
          describe_storage(value->text, *value, *format, rounding_named(record.request.rounding)));
    }
    record.formats.push_back(describe_format(
        *format, value && !value->pattern ? std::optional(value->number) : std::nullopt));
  }
  record.format = record.result_format = formats.front()->name;
  if (value) {
    record.exact = record.values.front().delivery.bits;
  }
  if (!record.request.targets.empty() && std::ranges::none_of(formats, &Format::is_integer)) {
    throw Error(
        "a value gives a target nothing to run; try 'to_f16(x)' x=VALUE, or an integer --format");
  }
  on_each_target(record, [&](OperationBuild& build) {
    auto converted = record.formats;
    convert_edges(converted, build);
    add_target(record.environment, build);
    record.formats = converted;
  });
}

/// The one that was named, or else the one that the bit patterns fit, or else `usual`.
const Format& working_format(const Request& request, const std::vector<Assignment>& assignments,
                             const Format& usual) {
  const auto named = named_formats(request);
  if (named.size() > 1) {
    throw Error("an expression takes one --format");
  }
  for (const auto& assignment : named.empty() ? assignments : std::vector<Assignment>{}) {
    for (const auto& value : assignment.values) {
      const auto likely = value.likely_formats();
      if (value.pattern && usual == f32 && likely.size() != 1) {
        throw Error("the {} bits of {} do not tell its format; name it with --format",
                    value.pattern_width, excerpt(value.text));
      }
      if (value.pattern && usual == f32) {
        return *likely.front();
      }
    }
  }
  return named.empty() ? usual : *named.front();
}

/// The sum in the order of check's dot product, and its variables.
std::pair<std::string, std::vector<Assignment>> written_out(const std::string& op,
                                                            const std::vector<Assignment>& lists) {
  const auto [a, b] = factors_in(lists, op, dot_length);
  std::string text = "0";
  std::vector<Assignment> assignments;
  for (std::size_t term = 0; term < a.size(); ++term) {
    text += fmt::format(" + a{0}*b{0}", term);
    assignments.push_back({fmt::format("a{}", term), {a[term]}});
    assignments.push_back({fmt::format("b{}", term), {b[term]}});
  }
  return {text, assignments};
}

std::shared_ptr<const UserFunction> users_function(const Request& request,
                                                   const Calculation& calculation) {
  if (!request.source && !request.function) {
    return nullptr;
  }
  const auto root = calculation.expression().root();
  const Format& format = calculation.format();
  if (!request.source || !request.function || calculation.steps().size() != 1 ||
      (format != f32 && format != f64) || calculation.format_of(root) != format) {
    throw Error(
        "--source FILE --function NAME stands in for one call in f32 or f64, such as 'exp(x)'; "
        "'ulpscope audit' takes any other function");
  }
  return read_user_function(*request.source, *request.function);
}

void explain_calculation(Record& record, const Calculation& calculation, StandIn stand_in) {
  const auto root = calculation.expression().root();
  const Format& format = calculation.format_of(root);
  stand_in.user = users_function(record.request, calculation);
  const auto exact = in_real_arithmetic(calculation);
  const auto error_of = [&](const std::string& bits) {
    return exact ? ResultError(format, *from_hex(bits), *exact, calculation.rounding())
                       .ulps_if_measured()
                 : std::nullopt;
  };
  record.expression = spell(calculation.expression()).back();
  record.result_format = format.name;
  record.values = calculation.stored_values();
  record.steps = steps_of(calculation);
  record.as_written = record.steps.back().delivery.bits;
  record.as_written_ulp_error = error_of(*record.as_written);
  record.flags = describe_flags(flags_of(calculation));
  if (exact) {
    record.exact = to_hex(format, encode(format, *exact, calculation.rounding()));
    record.exact_value = digits_of(*exact, format);
  }
  record.fused = fused_outcomes(calculation);
  on_each_target(record, [&](OperationBuild& build) {
    record.results.push_back(walk_on_target(calculation, stand_in, build, record.environment));
  });
  for (auto* outcomes : {&record.fused, &record.results}) {
    for (Evaluation& outcome : *outcomes) {
      outcome.ulp_error = error_of(outcome.got);
    }
  }
}

Record explanation_of(const Request& request) {
  Record record;
  record.environment = describe_machine(0);
  record.request = request;
  settle_targets(record.request.targets, record.request.config);
  const Rounding rounding = rounding_named(request.rounding);
  record.request.rounding = name_of(rounding);
  auto assignments = read_assignments(request.assignments);
  auto text = record.request.subject = trim(request.subject);
  const auto word = lower_case(trim(text));
  if (word != "mma" && (request.accumulator || request.instruction)) {
    throw Error("--accumulator and --instruction go only with mma");
  }
  if (assignments.empty()) {
    auto formats = named_formats(request);
    const auto value = read_value(text);
    if (const Format* format = find_any_format(word); format != nullptr && *format != boolean) {
      formats.insert(formats.begin(), format);
    }
    if (value || formats.size() > request.formats.size() || (word.empty() && !formats.empty())) {
      explain_value(record, value, formats);
      return record;
    }
  }
  const Format& format = working_format(request, assignments, word == "mma" ? f16 : f32);
  record.format = format.name;
  if (word == "mma") {
    walk_tensor_cores(record, assignments, format, rounding);
    return record;
  }
  StandIn stand_in;
  if (word == "dot" || word == "matmul") {
    std::tie(text, assignments) = written_out(word, assignments);
    stand_in.product = format == f32 ? find_operation(word) : nullptr;
  }
  auto expression = parse_expression(text);
  if (const Node& whole = expression.nodes.back();
      whole.kind == Node::Kind::number && assignments.empty()) {
    explain_value(record, TypedValue{whole.text, whole.value}, named_formats(request));
    return record;
  }
  const Calculation calculation(std::move(expression), assignments, format, rounding);
  if (calculation.steps().empty()) {
    throw Error("the expression has no operation; to see a value, give it alone");
  }
  explain_calculation(record, calculation, stand_in);
  return record;
}

}  // namespace

Record run(const Request& request, Context& context) {
  const UsingContext using_context(context);
  auto record = explanation_of(request);
  record.not_done = shortfalls_of(record.skipped);
  return record;
}

}  // namespace ulpscope::explain
