#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/commands/explain/record/answer.h"
#include "src/commands/explain/record/sections.h"
#include "src/commands/explain/record/words.h"
#include "src/output/phrases.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

/// The workings in one format, with the other ways in which the expression was run in it.
struct Compared {
  const Workings& workings;
  std::vector<const Evaluation*> outcomes;

  Compared(const Workings& in_format, std::span<const Evaluation> targets) : workings(in_format) {
    for (const auto list : {std::span(workings.fused), targets}) {
      for (const Evaluation& outcome : list) {
        outcomes.push_back(&outcome);
      }
    }
  }
};

std::string digits_text(const Digits& digits) {
  return digits.decimal + (digits.complete || digits.decimal.ends_with("size") ? "" : " (rounded)");
}

bool is_truth(const std::string& format) { return format == boolean.name; }

std::string bits_and_value(const std::string& format, const std::string& bits) {
  return (is_truth(format) ? "" : bits + "  ") + number_text(format, bits);
}

std::vector<Fact> step_facts(const Compared& compared, const std::string& rounding,
                             std::size_t index) {
  const Step& step = compared.workings.steps[index];
  const Delivery& delivery = step.delivery;
  auto facts = rounding_facts(delivery, rounding);
  if (!is_truth(delivery.format)) {
    facts.insert(facts.begin(), {"exact", digits_text(delivery.unrounded)});
  }
  facts.emplace_back("result", bits_and_value(delivery.format, delivery.bits) +
                                   (delivery.ulp_error && delivery.decision != "exact"
                                        ? "  (" + signed_ulps(*delivery.ulp_error) + ")"
                                        : ""));
  if (delivery.flags != "none") {
    facts.emplace_back("flags", delivery.flags);
  }
  if (const auto loss = loss_in(step); !loss.empty()) {
    facts.emplace_back("lost", loss);
  }
  Groups others;
  for (const Evaluation* outcome : compared.outcomes) {
    if (const auto& bits = outcome->steps[index]; !bits.empty() && bits != delivery.bits) {
      group(others, bits_and_value(delivery.format, bits), label_of(*outcome));
    }
  }
  for (const auto& [text, names] : others) {
    facts.emplace_back("but", fmt::format("{}  ({})", text, join(names, ", ")));
  }
  return facts;
}

/// With digits enough to show the rounding, and then `more_digits`.
std::vector<Cell> row_for(const std::string& name, const Delivery& delivery,
                          std::vector<std::string> notes, int more_digits = 0) {
  if (is_truth(delivery.format)) {
    return {name, "", number_text(delivery.format, delivery.bits), join(notes, "; ")};
  }
  const Format& format = *find_any_format(delivery.format);
  const auto most_digits =
      static_cast<std::size_t>(std::min(format.precision * 3 / 10 + 8, 23) + more_digits);
  notes.insert(notes.begin(), rounding_words(delivery));
  return {name, delivery.bits,
          shortened(exact_decimal(decode(format, *from_hex(delivery.bits))), most_digits),
          join(notes, "; ")};
}

/// A row for each input, and for each step if `with_steps` is set.
Sheet working_sheet(const Workings& workings, bool with_inputs, bool with_steps) {
  Sheet sheet{"", "cc<<", {with_steps ? "step" : "input", "bits", "stored value", "rounding"}};
  for (std::size_t index = 0; with_inputs && index < workings.values.size(); ++index) {
    const StoredValue& value = workings.values[index];
    sheet.rows.push_back(row_for(brief(value.name, 24), value.delivery, {}, with_steps ? 0 : 17));
    sheet.header.front() = with_steps ? "input or step" : "input";
  }
  for (std::size_t index = 0; with_steps && index < workings.steps.size(); ++index) {
    const Step& step = workings.steps[index];
    const auto& flags = step.delivery.flags;
    std::vector<std::string> notes{step.absorbed ? *step.absorbed + " term lost" : loss_in(step),
                                   flags.starts_with("underflow") ? "underflows" : "",
                                   flags == "divide-by-zero" ? "raises divide-by-zero" : ""};
    std::erase(notes, "");
    sheet.rows.push_back(
        row_for(fmt::format("#{} = {}", index + 1, brief(step.text, 24)), step.delivery, notes));
  }
  return sheet;
}

Sheet result_sheet(const Compared& compared) {
  const Workings& workings = compared.workings;
  const bool has_digits = !is_truth(workings.result_format);
  Sheet sheet{"", "<c<><<", {"result", "bits", "value", "error in ULPs", "flags", "first differs"}};
  const auto add = [&](const std::string& name, const std::string& bits, const std::string& error,
                       const std::string& flags, const std::string& step) {
    sheet.rows.push_back({name, has_digits ? bits : "", number_text(workings.result_format, bits),
                          has_digits ? error : "", flags, step});
  };
  const auto ulps = [](const std::optional<double>& error) {
    return error ? describe_ulps(*error) : "-";
  };
  if (workings.exact) {
    add(has_digits ? "exact, rounded once" : "exact, for the stored inputs", *workings.exact, "",
        "", "");
  }
  if (workings.as_written) {
    add("as written", *workings.as_written, ulps(workings.as_written_ulp_error), *workings.flags,
        "");
  }
  for (const Evaluation* outcome : compared.outcomes) {
    add(label_of(*outcome), outcome->got, ulps(outcome->ulp_error), outcome->flags.value_or(""),
        outcome->parts_at ? fmt::format("at #{}", *outcome->parts_at) : "");
    sheet.rows.back().front().tone = outcome->documented ? Tone::plain : Tone::bad;
  }
  if (workings.exact && std::ranges::any_of(workings.values, [](const StoredValue& value) {
        return value.delivery.decision != "exact";
      })) {
    sheet.note = "Exact results start from the stored inputs, which differ from those typed.";
  }
  sheet.drop_empty_columns();
  return sheet;
}

/// Why each target differs, or how it works.
std::vector<Statement> target_findings(const Record& record) {
  std::vector<Statement> findings;
  for (const bool documented : {false, true}) {
    Groups reasons;
    for (const Evaluation& outcome : record.results) {
      if (outcome.documented != documented || (outcome.notes.empty() && outcome.causes.empty())) {
        continue;
      }
      const auto causes = outcome.causes.empty()
                              ? ""
                              : fmt::format(" ({}{})", join(outcome.causes, ", "),
                                            documented ? "" : "; NOT documented");
      group(reasons,
            fmt::format(
                "{}, {}{}.", outcome.parts_at ? fmt::format(" at step #{}", *outcome.parts_at) : "",
                outcome.notes.empty() ? "no model gives these bits" : join(outcome.notes, "; "),
                causes),
            label_of(outcome));
    }
    for (const auto& [reason, names] : reasons) {
      findings.push_back({documented ? Tone::plain : Tone::bad, "On " + listed(names, 8) + reason});
    }
  }
  return findings;
}

/// Empty unless fusing changes the result.
std::string fusing_sentence(const Workings& workings) {
  const Format& format = *find_any_format(workings.result_format);
  std::vector<std::string> results;
  for (const Evaluation& outcome : workings.fused) {
    const auto result = number_text(workings.result_format, outcome.got);
    if (!same_but_for_payload(format, *from_hex(outcome.got), *from_hex(*workings.as_written)) &&
        std::ranges::count(results, result) == 0) {
      results.push_back(result);
    }
  }
  return results.empty() ? ""
                         : fmt::format("A compiler that fuses a multiply and an add can give {}.",
                                       join(results, " or "));
}

/// The results against each other if there are several, and else the bits of each input and step.
Card picture_of(const Compared& compared) {
  const Workings& workings = compared.workings;
  const auto format = format_words(workings.format);
  Card card{fmt::format("Sign, exponent and fraction in {}", format)};
  const auto add = [&](const std::string& label, const std::string& in, const std::string& bits,
                       const std::string& against = "") {
    constexpr std::size_t most_rows = 12;
    if (!is_truth(in) && (!against.empty() || card.rows.size() < most_rows)) {
      card.rows.push_back({brief(label, 40), find_any_format(in), bits, against});
    }
  };
  if (compared.outcomes.empty() || is_truth(workings.result_format)) {
    for (const StoredValue& value : workings.values) {
      add(value.name, value.delivery.format, value.delivery.bits);
    }
    for (std::size_t number = 0; const Step& step : workings.steps) {
      add(fmt::format("#{} = {}", ++number, step.text), step.delivery.format, step.delivery.bits);
    }
    return card;
  }
  const auto standard = workings.exact.value_or(workings.steps.back().delivery.bits);
  card.title = fmt::format("The results in {}, marked where they differ from the first",
                           format_words(workings.result_format));
  if (workings.exact) {
    add("exact, rounded once", workings.result_format, standard, standard);
  }
  if (workings.as_written) {
    add("as written", workings.result_format, *workings.as_written, standard);
  }
  for (const Evaluation* outcome : compared.outcomes) {
    add(label_of(*outcome), workings.result_format, outcome->got,
        card.rows.empty() ? outcome->got : card.rows.front().bits);
  }
  return card;
}

/// At brevity 0 each step is shown in full, at 1 in a row, and after that ever fewer rows are left.
Blocks step_blocks(const Compared& compared, const std::string& rounding, int brevity) {
  const Workings& workings = compared.workings;
  Blocks blocks{deferred("", brevity == 0 ? Shown::open : Shown::detail, [compared, rounding] {
    const auto& steps = compared.workings.steps;
    std::vector<Block> in_full{working_sheet(compared.workings, true, false)};
    for (std::size_t step = 0; step < steps.size(); ++step) {
      in_full.emplace_back(FactList{fmt::format("#{} = {}", step + 1, steps[step].text),
                                    step_facts(compared, rounding, step), true});
    }
    return in_full;
  })};
  if (brevity > 0) {
    constexpr std::array<std::size_t, most_brevity + 1> most_rows{0, no_limit, no_limit, 12, 7, 3};
    auto sheet = working_sheet(workings, brevity == 1, true);
    sheet.most_rows = most_rows.at(static_cast<std::size_t>(brevity));
    blocks.emplace_back(Section{"", {std::move(sheet)}, Shown::brief});
  }
  return blocks;
}

std::string scope_of(const Record& record) {
  const Workings& workings = record.workings;
  return fmt::format("Computed: {} in {}{}{}, rounding {}.", brief(*record.expression, 150),
                     record.binary64 ? "f64 and " : "", workings.format,
                     workings.as_written ? "" : " into " + workings.result_format,
                     direction_of(record.request.rounding));
}

bool has_eulers_number(const Record& record) {
  return std::ranges::count(record.workings.values, "e", &StoredValue::name) != 0 &&
         std::ranges::count(read_assignments(record.request.assignments), "e", &Assignment::name) ==
             0;
}

/// Every result in one format, which only --detail shows unless `is_open` is set.
Section result_section(const Compared& compared, bool is_open) {
  const Workings& workings = compared.workings;
  Section results{"Results", {result_sheet(compared)}, is_open ? Shown::open : Shown::detail};
  results.is_titled_in_terminal = false;
  if (workings.exact_value && !is_truth(workings.result_format)) {
    const auto exact = fmt::format("The exact result is {}.", digits_text(*workings.exact_value));
    results.blocks.emplace_back(
        Statement{.tone = Tone::plain, .text = exact, .shown = Shown::detail});
  }
  return results;
}

Section picture_section(const Compared& compared) {
  return {
      .title = "", .blocks = {picture_of(compared)}, .shown = Shown::page_only, .is_picture = true};
}

void add_both_formats(Document& document, const Record& record, int brevity) {
  for (const Workings* workings : {&*record.binary64, &record.workings}) {
    const Compared compared(*workings, {});
    Section section{"In " + format_words(workings->format)};
    for (const auto& sentence : {accuracy_of(*workings), fusing_sentence(*workings)}) {
      section.blocks.emplace_back(Statement{Tone::plain, sentence});
    }
    std::ranges::move(step_blocks(compared, record.request.rounding, std::max(brevity, 1)),
                      std::back_inserter(section.blocks));
    section.blocks.emplace_back(result_section(compared, false));
    document.sections.push_back(picture_section(compared));
    document.sections.push_back(std::move(section));
  }
  const auto advice = next_step("To see how each step is rounded, name one format or add --detail:",
                                command_with(record.request, {"--format", "f64"}));
  document.next_steps = {Section{"", {advice}, Shown::brief}};
}

void add_one_format(Document& document, const Record& record, int brevity) {
  const Workings& workings = record.workings;
  const Compared compared(workings, record.results);
  const auto fusing = workings.as_written ? fusing_sentence(workings) : "";
  std::ranges::move(target_findings(record), std::back_inserter(document.findings));
  if (record.results.empty() && !fusing.empty()) {
    document.findings.push_back({Tone::notable, fusing});
  }
  auto results = result_section(compared, !record.results.empty() || !fusing.empty());
  if (!workings.exact_value && !record.results.empty()) {
    results.blocks.emplace_back(Statement{Tone::plain, accuracy_of(workings)});
  }
  Section steps{"Step by step", step_blocks(compared, record.request.rounding, brevity)};
  if (brevity > 0) {
    steps.blocks.emplace_back(Statement{.tone = Tone::quiet,
                                        .text = "--detail shows every input and step in full.",
                                        .shown = Shown::brief});
  }
  steps.is_titled_in_terminal = false;
  document.sections = {picture_section(compared), std::move(results), std::move(steps)};
  if (record.binary64) {
    document.next_steps = {next_step("To run the targets in double precision:",
                                     command_with(record.request, {"--format", "f64"}))};
  }
}

}  // namespace

void add_expression(Document& document, const Record& record, int brevity) {
  document.verdict = answer_on_expression(record);
  document.scope = {scope_of(record), meaning_of_ulp};
  if (has_eulers_number(record)) {
    document.findings.push_back({Tone::plain, "Since e was given no value, it is Euler's number."});
  }
  if (record.binary64 && record.request.targets.empty()) {
    add_both_formats(document, record, brevity);
  } else {
    add_one_format(document, record, brevity);
  }
  const Workings& first = record.binary64 ? *record.binary64 : record.workings;
  if (first.as_written && !is_truth(first.result_format)) {
    document.sections.push_back(
        for_flipping("the result", *find_any_format(first.result_format), *first.as_written));
  }
}

}  // namespace ulpscope::explain
