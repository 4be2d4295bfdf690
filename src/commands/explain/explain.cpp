#include "src/commands/explain/explain.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/commands/common/skipped.h"
#include "src/commands/explain/format_choice.h"
#include "src/commands/explain/format_facts.h"
#include "src/commands/explain/real_arithmetic.h"
#include "src/commands/explain/steps.h"
#include "src/commands/explain/storage.h"
#include "src/commands/explain/target_walk.h"
#include "src/commands/explain/tensor_walk.h"
#include "src/targets/choice.h"
#include "src/targets/environment.h"
#include "src/targets/format_names.h"
#include "src/targets/names.h"
#include "src/targets/user_function.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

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
    formats = formats_for(*value);
  }
  Workings& workings = record.workings;
  for (const Format* format : formats) {
    if (value) {
      workings.values.push_back(
          describe_storage(value->text, *value, *format, rounding_named(record.request.rounding)));
    }
    record.formats.push_back(describe_format(
        *format, value && !value->pattern ? std::optional(value->number) : std::nullopt));
  }
  workings.format = workings.result_format = formats.front()->name;
  if (value) {
    workings.exact = workings.values.front().delivery.bits;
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

/// Also measures the error of each of the targets' `results`.
Workings workings_of(const Calculation& calculation, std::vector<Evaluation>& results) {
  const auto root = calculation.expression().root();
  const Format& format = calculation.format_of(root);
  const auto exact = in_real_arithmetic(calculation);
  const auto error_of = [&](const std::string& bits) {
    return exact ? ResultError(format, *from_hex(bits), *exact, calculation.rounding())
                       .ulps_if_measured()
                 : std::nullopt;
  };
  Workings workings;
  workings.format = calculation.format().name;
  workings.result_format = format.name;
  workings.values = calculation.stored_values();
  workings.steps = steps_of(calculation);
  workings.as_written = workings.steps.back().delivery.bits;
  workings.as_written_ulp_error = error_of(*workings.as_written);
  workings.flags = describe_flags(flags_of(calculation));
  workings.sides = sides_of(calculation);
  if (exact) {
    workings.exact = to_hex(format, encode(format, *exact, calculation.rounding()));
    workings.exact_value = digits_of(*exact, format);
  }
  workings.fused = fused_outcomes(calculation);
  for (auto* outcomes : {&workings.fused, &results}) {
    for (Evaluation& outcome : *outcomes) {
      outcome.ulp_error = error_of(outcome.got);
    }
  }
  return workings;
}

void explain_calculation(Record& record, const Calculation& calculation, StandIn stand_in) {
  if (calculation.steps().empty()) {
    throw Error("the expression has no operation; to see a value, give it alone");
  }
  stand_in.user = users_function(record.request, calculation);
  record.expression = spell(calculation.expression()).back();
  on_each_target(record, [&](OperationBuild& build) {
    record.results.push_back(walk_on_target(calculation, stand_in, build, record.environment));
  });
  record.workings = workings_of(calculation, record.results);
}

/// Empty if the expression itself calls for f32, as sqrtf(x) and to_f64(x) do.
std::optional<Workings> in_binary64(const Expression& expression,
                                    const std::vector<Assignment>& assignments, Rounding rounding) {
  std::optional<Calculation> calculation;
  try {
    calculation.emplace(expression, assignments, f64, rounding);
  } catch (const Error&) {
    return std::nullopt;
  }
  std::vector<Evaluation> no_targets;
  return workings_of(*calculation, no_targets);
}

/// A variable e that was given no value is Euler's number.
Expression with_eulers_number(Expression expression, const std::vector<Assignment>& assignments) {
  if (std::ranges::count(assignments, "e", &Assignment::name) == 0) {
    std::erase(expression.variables, "e");
    for (Node& node : expression.nodes) {
      if (node.text == "e") {
        node = {Node::Kind::number, node.column, "e", read_typed_value("e")->number};
      }
    }
  }
  return expression;
}

/// With the formats by our own names, and bits that the shell split at their spaces joined again.
Request tidied(Request request) {
  request.subject = trim(request.subject);
  const auto all_words = request.subject + " " + join(request.assignments, " ");
  if (!request.assignments.empty() && all_words.find_first_not_of("01 ") == all_words.npos) {
    request.subject = all_words;
    request.assignments.clear();
  }
  settle_targets(request.targets, request.config);
  request.rounding = name_of(rounding_named(request.rounding));
  std::ranges::transform(request.formats, request.formats.begin(), own_format_name);
  if (request.accumulator) {
    request.accumulator = own_format_name(*request.accumulator);
  }
  return request;
}

Record explanation_of(const Request& as_typed) {
  Record record;
  record.environment = describe_machine(0);
  const Request& request = record.request = tidied(as_typed);
  const Rounding rounding = rounding_named(request.rounding);
  if (request.assignments.size() == 1 && find_any_format(request.assignments.front()) != nullptr) {
    throw Error("to choose a format, write --format {}",
                own_format_name(request.assignments.front()));
  }
  auto assignments = read_assignments(request.assignments);
  auto text = request.subject;
  const auto word = lower_case(text);
  if (word != "mma" && (request.accumulator || request.instruction)) {
    throw Error("--accumulator and --instruction go only with mma");
  }
  if (assignments.empty()) {
    auto formats = named_formats(request);
    const auto value = read_typed_value(text);
    if (const Format* format = find_any_format(word); format != nullptr && *format != boolean) {
      formats.insert(formats.begin(), format);
    }
    if (value || formats.size() > request.formats.size() || (word.empty() && !formats.empty())) {
      explain_value(record, value, formats);
      return record;
    }
  }
  if (word == "mma") {
    const Format& format = named_format(request, f16);
    record.workings.format = format.name;
    walk_tensor_cores(record, assignments, format, rounding);
    return record;
  }
  const bool is_product = word == "dot" || word == "matmul";
  if (is_product) {
    std::tie(text, assignments) = written_out(word, assignments);
  }
  const auto expression = with_eulers_number(parse_expression(text), assignments);
  if (expression.nodes.back().kind == Node::Kind::number && assignments.empty()) {
    explain_value(record, read_typed_value(spell(expression).back()), named_formats(request));
    return record;
  }
  const auto [format, is_guess] = format_for(request, expression, assignments);
  StandIn stand_in;
  stand_in.product = is_product && *format == f32 ? find_operation(word) : nullptr;
  explain_calculation(record, Calculation(expression, assignments, *format, rounding), stand_in);
  auto wide =
      is_guess && !is_product ? in_binary64(expression, assignments, rounding) : std::nullopt;
  if (wide) {
    require_same_as_c(expression, assignments, record.workings, *wide);
  }
  // Targets run in one format, and the other is worth a mention only if it turns true into false.
  if (wide && (request.targets.empty() ||
               (wide->sides && wide->as_written != record.workings.as_written))) {
    record.binary64 = std::move(wide);
  }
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
