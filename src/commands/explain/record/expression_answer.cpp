#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/commands/explain/record/answer.h"
#include "src/commands/explain/record/words.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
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
      return fmt::format("{} is too {} to be stored", brief(value.name, 24),
                         value.error ? "small" : "large");
    }
  }
  const auto& steps = workings.steps;
  const auto number_of = [&](auto step) { return step - steps.begin() + 1; };
  for (auto step = steps.begin(); step != steps.end(); ++step) {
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
  return loss.empty() ? "" : fmt::format("at step #{}, {}", number_of(worst), loss);
}

/// Of the two sides of a comparison, as a clause.
std::string sides_text(const Sides& sides) {
  const auto left = number_text(sides.format, sides.left);
  const auto right = number_text(sides.format, sides.right);
  if (left.ends_with("NaN") || right.ends_with("NaN")) {
    return "a side is NaN, which is neither less than, equal to nor greater than anything";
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

std::vector<std::string> in_both_formats(const Record& record) {
  const Workings& wide = *record.binary64;
  const Workings& narrow = record.workings;
  const bool agree = same_but_for_payload(f128, encode(f128, result_in(wide, *wide.as_written)),
                                          encode(f128, result_in(narrow, *narrow.as_written)));
  std::vector sentences{fmt::format(
      "In double precision (f64, Python's float and C's double), {}, {} in {} {}{}.",
      outcome_text(subject_in(record), wide), agree ? "and" : "but", format_words(narrow.format),
      agree ? "too" : "", agree ? "" : outcome_text("it", narrow))};
  if (wide.sides) {
    const auto in_wide = sides_text(*wide.sides);
    const auto in_narrow = sides_text(*narrow.sides);
    sentences.push_back(in_wide == in_narrow
                            ? as_sentence(in_wide)
                            : fmt::format("In f64 {}; in f32 {}.", in_wide, in_narrow));
  } else if (const auto inputs = rounded_inputs(wide); !inputs.empty()) {
    sentences.push_back(fmt::format("Neither format can store {} exactly.", listed(inputs)));
  }
  return sentences;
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

/// The labels, with "(modelled)" said only once if it is true of all.
std::string targets_text(std::vector<std::string> labels) {
  constexpr std::string_view modelled = " (modelled)";
  constexpr std::size_t most_named = 8;
  if (labels.size() == 1 ||
      !std::ranges::all_of(labels, [&](const auto& label) { return label.ends_with(modelled); })) {
    return listed(labels, most_named);
  }
  for (auto& label : labels) {
    label.resize(label.size() - modelled.size());
  }
  return "the models of " + listed(labels, most_named);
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
    clauses.push_back(fmt::format("on {} the result is the same", targets_text(agreeing)));
  }
  if (others.size() > 2) {
    clauses.push_back(fmt::format("on {} there are other results", targets_text(differing)));
  } else {
    for (const auto& [result, targets] : others) {
      clauses.push_back(fmt::format("on {} {} is {}", targets_text(targets),
                                    clauses.empty() ? "the result" : "it", result));
    }
  }
  auto text = clauses.front();
  for (std::size_t index = 1; index < clauses.size(); ++index) {
    text += (index == 1 && !agreeing.empty() ? ", but " : "; ") + clauses[index];
  }
  if (!undocumented.empty()) {
    return {Tone::bad, as_sentence(fmt::format("{}; what happens on {} is not documented", text,
                                               targets_text(undocumented)))};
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
  const auto exact = fmt::format("the exact result{}",
                                 rounded_inputs(workings).empty() ? "" : " for the stored inputs");
  const Digits& digits = *workings.exact_value;
  const Real result = result_in(workings, *workings.as_written);
  if (same_but_for_payload(format, *from_hex(*workings.as_written), *from_hex(*workings.exact))) {
    if (digits.complete && digits.decimal == exact_decimal(result)) {
      return result.is_finite() ? "that is " + exact : "";
    }
    return result.is_finite()
               ? fmt::format("that is the correct rounding of {}, {}", exact, exact_text(digits))
               : fmt::format("{} is {}", exact, exact_text(digits));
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
  std::vector<std::string> sentences;
  if (record.binary64) {
    sentences = in_both_formats(record);
  } else if (!workings.as_written) {
    sentences = {exact_sum_sentence(workings)};
  } else if (!record.results.empty()) {
    sentences = {fmt::format("In {}, {} if each step is correctly rounded.",
                             format_words(workings.format),
                             outcome_text(subject_in(record), workings))};
  } else {
    sentences = {fmt::format("In {}, {}.", format_words(workings.format),
                             outcome_text(subject_in(record), workings)),
                 workings.sides ? as_sentence(sides_text(*workings.sides)) : accuracy_of(workings)};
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
  return answer;
}

}  // namespace ulpscope::explain
