#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/commands/explain/record/answer.h"
#include "src/commands/explain/record/words.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "src/program/expression/expression.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

Real result_in(const Workings& workings, const std::string& bits) {
  return decode(*find_any_format(workings.result_format), *from_hex(bits));
}

std::string result_text(const Workings& workings, const std::string& bits) {
  const auto text = number_text(workings.result_format, bits);
  return text.find('^') == text.npos
             ? text
             : fmt::format("{} (about {})", text, with_digits(result_in(workings, bits), 3));
}

std::string exact_text(const Digits& digits) {
  const bool is_rounded = !digits.complete && !digits.decimal.ends_with("size");
  if (digits.decimal.ends_with("size") || digits.decimal.size() <= 26) {
    return (is_rounded ? "about " : "") + digits.decimal;
  }
  return "about " + with_digits(*parse_number(digits.decimal), 20);
}

std::vector<std::string> rounded_inputs(const Workings& workings) {
  std::vector<std::string> names;
  for (const StoredValue& value : workings.values) {
    if (value.delivery.decision != "exact") {
      names.push_back(brief(value.name, 24));
    }
  }
  return names;
}

/// The gravest thing that happens on the way, as a clause. Empty if there is only plain rounding.
std::string main_event(const Workings& workings) {
  for (const StoredValue& value : workings.values) {
    if (value.delivery.decision == "overflow" || (value.error && value.category == "zero")) {
      return fmt::format("the input {} is too {} to be stored", brief(value.name, 24),
                         value.error ? "small" : "large");
    }
  }
  const auto& steps = workings.steps;
  const auto number_of = [&](auto step) { return step - steps.begin() + 1; };
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (step->delivery.decision == "no-place" &&
        find_any_format(step->delivery.format)->is_integer()) {
      return fmt::format("the result of step #{} does not fit {}, so C leaves it undefined",
                         number_of(step), step->delivery.format);
    }
    for (const auto& [flag, event] : {std::pair{"invalid", "is an invalid operation"},
                                      {"divide-by-zero", "has an infinite result"},
                                      {"overflow", "overflows"},
                                      {"underflow", "underflows"}}) {
      if (step->delivery.flags.find(flag) != std::string::npos) {
        return fmt::format("step #{} {}", number_of(step), event);
      }
    }
  }
  auto worst =
      std::ranges::find_if(steps, [](const Step& step) { return step.absorbed.has_value(); });
  if (worst == steps.end()) {
    worst = std::ranges::max_element(steps, {}, &Step::cancelled_bits);
  }
  const auto loss = loss_in(*worst);
  const auto inputs = rounded_inputs(workings);
  // Bits that cancel only lay bare an error that was made before.
  if (!loss.empty() && !inputs.empty() && std::ranges::all_of(steps, [](const Step& step) {
        return step.delivery.decision == "exact";
      })) {
    return fmt::format("the only rounding is of {}, which cannot be stored exactly",
                       listed(inputs));
  }
  return loss.empty() ? "" : fmt::format("at step #{}, {}", number_of(worst), loss);
}

/// The shortest digits of a double, such as 0.3, would suggest that it is exactly that number.
std::string side_text(const std::string& format, const std::string& bits) {
  constexpr int digits_of_binary64 = 17;
  auto text = number_text(format, bits);
  if (format != f64.name || text.find('^') != text.npos) {
    return text;
  }
  const Real value = decode(f64, *from_hex(bits));
  return !value.is_finite_nonzero() || text == exact_decimal(value)
             ? text
             : with_digits(value, digits_of_binary64);
}

/// Of the two sides of a comparison, as a clause.
std::string sides_text(const Sides& sides) {
  const auto left = side_text(sides.format, sides.left);
  const auto right = side_text(sides.format, sides.right);
  if (left.ends_with("NaN") || right.ends_with("NaN")) {
    return "a side is NaN, which is neither less than, equal to nor greater than anything";
  }
  if ((left == "0" && right == "-0") || (left == "-0" && right == "0")) {
    return "the sides are 0 and -0, which count as equal";
  }
  return sides.left == sides.right
             ? "both sides come to " + left
             : fmt::format("the left side comes to {} and the right side to {}", left, right);
}

/// Such as "x + 1 gives 2" or "x < 1 is false".
std::string outcome_text(const std::string& subject, const Workings& workings) {
  return fmt::format("{} {} {}", subject, workings.sides ? "is" : "gives",
                     result_text(workings, *workings.as_written));
}

std::string subject_in(const Record& record) {
  const auto word = lower_case(record.request.subject);
  if (word == "dot" || word == "matmul") {
    return "the dot product";
  }
  return record.expression->size() <= 50 ? *record.expression : "the expression";
}

/// Whether a program would compute with integers, or keep one that f64 cannot.
bool has_integers(const Expression& expression, const std::vector<Assignment>& assignments,
                  const Workings& wide) {
  const auto is_integer = [&](std::size_t index) {
    const Node& node = expression.nodes[index];
    const auto given = std::ranges::find(assignments, node.text, &Assignment::name);
    // The node's text drops the point of 10.0**23.
    const auto end = expression.text.find_first_not_of("- 0123456789", node.column - 1);
    const bool has_point = end != std::string::npos && expression.text[end] == '.';
    return node.kind != Node::Kind::call && !node.is_single && !has_point &&
           is_integer_in_c(given == assignments.end() ? node.text : given->values.front().text);
  };
  for (std::size_t index = 0; index < expression.nodes.size(); ++index) {
    const Node& node = expression.nodes[index];
    const auto stored = std::ranges::find(wide.values, node.text, &StoredValue::name);
    const bool is_rounded = stored != wide.values.end() && stored->delivery.decision != "exact";
    const bool is_arithmetic =
        node.operands.size() == 2 && (is_operator(node) || node.operation->name == "pow");
    if (is_arithmetic ? std::ranges::all_of(node.operands, is_integer)
                      : is_rounded && is_integer(index)) {
      return true;
    }
  }
  return false;
}

/// Whether a program would leave some rounding to its library.
bool has_library_rounding(const Workings& wide) {
  return std::ranges::any_of(wide.steps,
                             [](const Step& step) {
                               const Operation* operation = find_operation(step.op);
                               return operation != nullptr && is_approximated(operation->family) &&
                                      step.delivery.decision != "exact";
                             }) ||
         std::ranges::any_of(wide.values, [](const StoredValue& value) {
           return value.name.find("10^") != std::string::npos;
         });
}

/// Whether C would use float for one part and double for another, with no to_f64 to say where.
bool mixes_types(const Expression& expression, const std::vector<Assignment>& assignments,
                 const Workings& workings) {
  const bool has_suffix = std::ranges::any_of(expression.nodes, &Node::is_single) ||
                          std::ranges::any_of(assignments, [](const Assignment& one) {
                            return one.values.front().as_typed.has_value();
                          });
  const bool has_double = std::ranges::any_of(expression.nodes, is_double_in_c) &&
                          std::ranges::count(workings.steps, "to_f64", &Step::op) == 0;
  return has_suffix && (has_double || workings.format != f32.name);
}

/// Where the same text would give something else in a program, a sentence each.
std::vector<std::string> cautions_for(const Record& record) {
  if (!record.workings.as_written) {
    return {};
  }
  const auto expression = parse_expression(record.request.subject);
  const auto assignments = read_assignments(record.request.assignments);
  std::vector<std::string> cautions;
  if (!record.binary64) {
    if (mixes_types(expression, assignments, record.workings)) {
      cautions.emplace_back(
          "C may give another answer, as it keeps what has an f in float and other numbers in "
          "double.");
    }
    return cautions;
  }
  const Workings& wide = *record.binary64;
  if (has_integers(expression, assignments, wide)) {
    cautions.emplace_back(
        "Whole numbers are floating-point values here, while Python and C take them as integers.");
  }
  if (std::ranges::count(wide.steps, "round", &Step::op) != 0) {
    cautions.emplace_back(
        "This round is C's, which takes ties away from zero. Python's is rint, which takes them to "
        "the even number.");
  }
  if (has_library_rounding(wide)) {
    cautions.emplace_back(
        "Functions and powers are correctly rounded here; Python's and C's may differ in the last "
        "digit.");
  }
  return cautions;
}

/// Python and C are named only if `is_as_in_programs`.
std::string in_both_formats(const Record& record, bool is_as_in_programs) {
  const Workings& wide = *record.binary64;
  const Workings& narrow = record.workings;
  const auto& rounding = record.request.rounding;
  const auto in_double = rounding == "nearest" && is_as_in_programs
                             ? "double precision (f64, Python's float and C's double)"
                             : format_words(wide.format);
  const auto mode = rounding == "nearest" ? "" : ", rounding " + direction_of(rounding);
  const auto outcome = outcome_text(subject_in(record), wide);
  if (same_but_for_payload(f128, encode(f128, result_in(wide, *wide.as_written)),
                           encode(f128, result_in(narrow, *narrow.as_written)))) {
    return fmt::format("In both {} and {}{}, {}.", in_double, format_words(narrow.format), mode,
                       outcome);
  }
  return fmt::format("In {}{}, {}, but in {} {}.", in_double, mode, outcome,
                     format_words(narrow.format), outcome_text("it", narrow));
}

/// Why, in both formats or at least in the one that the answer starts with.
std::string reason_in_both(const Workings& wide, const Workings& narrow) {
  const auto inputs = rounded_inputs(wide);
  auto unstorable =
      inputs.empty() ? "" : fmt::format("Neither format can store {} exactly.", listed(inputs));
  if (wide.sides) {
    const auto in_wide = sides_text(*wide.sides);
    const auto in_narrow = sides_text(*narrow.sides);
    return unstorable + (inputs.empty() ? "" : " ") +
           (in_wide == in_narrow ? as_sentence(in_wide)
                                 : fmt::format("In f64 {}; in f32 {}.", in_wide, in_narrow));
  }
  if (const auto event = main_event(wide); !event.empty()) {
    return event == main_event(narrow) ? as_sentence(event) : fmt::format("In f64, {}.", event);
  }
  return unstorable;
}

std::string cause_clause(const Evaluation& outcome) {
  std::vector<std::string> causes;
  for (const auto& kind : outcome.causes) {
    causes.emplace_back(plain_name_of(kind));
  }
  if (causes.empty() || !outcome.parts_at) {
    return "";
  }
  // A cause is shown only for the first step that differs.
  return *outcome.parts_at == outcome.steps.size()
             ? " because of " + listed(causes)
             : fmt::format(", first differing at step #{} because of {}", *outcome.parts_at,
                           listed(causes));
}

/// Many models that all do the same are counted. Any other targets are named.
std::string targets_text(const Record& record, const std::vector<std::string>& labels) {
  const bool are_all_models = std::ranges::all_of(record.results, [](const Evaluation& outcome) {
    return outcome.origin == "modelled" && !outcome.uncertain;
  });
  if (are_all_models && labels.size() > 2 && labels.size() == record.results.size()) {
    return fmt::format("all {} modelled GPUs{}", labels.size(),
                       record.skipped.empty() ? "" : " that ran");
  }
  return listed(labels);
}

/// How the targets stand to `standard`, which the sentence before has given.
Statement on_the_targets(const Record& record, const std::optional<std::string>& standard) {
  const Workings& workings = record.workings;
  const Format& format = *find_any_format(workings.result_format);
  std::vector<std::string> agreeing;
  std::vector<std::string> differing;
  std::vector<std::string> undocumented;
  Groups others;
  for (const Evaluation& outcome : record.results) {
    if (standard && same_but_for_payload(format, *from_hex(outcome.got), *from_hex(*standard))) {
      agreeing.push_back(label_of(outcome));
    } else {
      differing.push_back(label_of(outcome));
      group(others, result_text(workings, outcome.got) + cause_clause(outcome), label_of(outcome));
    }
    if (!outcome.documented) {
      undocumented.push_back(label_of(outcome));
    }
  }
  std::vector<std::string> clauses;
  if (!agreeing.empty()) {
    clauses.push_back(fmt::format("on {} the result is the same", targets_text(record, agreeing)));
  }
  if (others.size() > 2) {
    clauses.push_back(
        fmt::format("on {} there are other results", targets_text(record, differing)));
  } else {
    for (const auto& [result, targets] : others) {
      clauses.push_back(fmt::format("on {} {} is {}", targets_text(record, targets),
                                    clauses.empty() ? "the result" : "it", result));
    }
  }
  auto text = (record.binary64 ? "the targets ran it in f32: " : "") + clauses.front();
  for (std::size_t index = 1; index < clauses.size(); ++index) {
    text += (index == 1 && !agreeing.empty() ? ", but " : "; ") + clauses[index];
  }
  if (!undocumented.empty()) {
    return {Tone::bad, as_sentence(fmt::format("{}; what happens on {} is not documented", text,
                                               targets_text(record, undocumented)))};
  }
  return {others.empty() ? Tone::plain : Tone::notable, as_sentence(text)};
}

std::string exact_sum_sentence(const Workings& workings) {
  const auto lead = fmt::format("The exact sum{} is {}",
                                rounded_inputs(workings).empty() ? "" : " of the stored inputs",
                                exact_text(*workings.exact_value));
  if (!workings.exact) {
    return fmt::format("{}, which {} cannot hold.", lead, workings.result_format);
  }
  return workings.steps.back().delivery.decision == "exact"
             ? lead + "."
             : fmt::format("{}, which rounds to {} in {}.", lead,
                           result_text(workings, *workings.exact),
                           format_words(workings.result_format));
}

/// As a clause. Empty if the exact result is an infinity or NaN, and the result is just that.
std::string against_exact(const Workings& workings) {
  if (!workings.exact) {
    return "the exact result is not known, since no precision that was tried decides it";
  }
  const Format& format = *find_any_format(workings.result_format);
  const std::string inputs = rounded_inputs(workings).empty() ? "" : " for the stored inputs";
  const auto exact = "the exact result" + inputs;
  const Digits& digits = *workings.exact_value;
  const Real result = result_in(workings, *workings.as_written);
  if (same_but_for_payload(format, *from_hex(*workings.as_written), *from_hex(*workings.exact))) {
    if (digits.complete && digits.decimal == exact_decimal(result)) {
      return result.is_finite() ? "the result is exact" + inputs : "";
    }
    return fmt::format("{} is {}{}", exact, exact_text(digits),
                       result.is_finite()
                           ? ", which correctly rounds to " +
                                 number_text(workings.result_format, *workings.as_written)
                           : "");
  }
  constexpr double most_worth_counting = 1e5;
  const double ulps = workings.as_written_ulp_error.value_or(0);
  return fmt::format("{} is {}{}", exact, exact_text(digits),
                     ulps > 0 && ulps < most_worth_counting
                         ? fmt::format(", so the error is {} ULPs", describe_ulps(ulps))
                         : "");
}

}  // namespace

std::string accuracy_of(const Workings& workings) {
  std::vector clauses{workings.sides ? "" : against_exact(workings), main_event(workings)};
  std::erase(clauses, "");
  return as_sentence(join(clauses, "; "));
}

std::vector<Statement> answer_on_expression(const Record& record) {
  const Workings& workings = record.workings;
  const auto cautions = cautions_for(record);
  std::vector<std::string> sentences;
  if (record.binary64) {
    sentences = {in_both_formats(record, cautions.empty()),
                 record.results.empty() ? reason_in_both(*record.binary64, workings) : ""};
  } else if (!workings.as_written) {
    sentences = {exact_sum_sentence(workings)};
  } else {
    const auto outcome = fmt::format("{}, {}", in_format(workings.format, record.request),
                                     outcome_text(subject_in(record), workings));
    const auto reason =
        workings.sides ? as_sentence(sides_text(*workings.sides)) : accuracy_of(workings);
    sentences = record.results.empty()
                    ? std::vector{outcome + ".", reason}
                    : std::vector{outcome + " if each step is correctly rounded."};
  }
  std::vector<Statement> answer;
  std::erase(sentences, "");
  for (auto& sentence : sentences) {
    answer.push_back({Tone::plain, std::move(sentence)});
  }
  if (!record.results.empty()) {
    answer.push_back(
        on_the_targets(record, workings.as_written ? workings.as_written : workings.exact));
  }
  for (const auto& caution : cautions) {
    answer.push_back({Tone::plain, caution});
  }
  return answer;
}

}  // namespace ulpscope::explain
