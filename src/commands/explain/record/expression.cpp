#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/commands/common/result_words.h"
#include "src/commands/explain/record/sections.h"
#include "src/commands/explain/record/words.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

std::string digits_text(const Digits& digits) {
  return digits.decimal + (digits.complete || digits.decimal.ends_with("size") ? "" : " (rounded)");
}

std::string label_of(const Evaluation& outcome) {
  return labelled(outcome.target, outcome.origin, outcome.uncertain);
}

std::vector<const Evaluation*> outcomes_of(const Record& record) {
  std::vector<const Evaluation*> all;
  for (const auto* outcomes : {&record.fused, &record.results}) {
    for (const Evaluation& outcome : *outcomes) {
      all.push_back(&outcome);
    }
  }
  return all;
}

using Groups = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// Adds `name` to those of which `text` is true, so that it is said only once.
void group(Groups& groups, const std::string& text, const std::string& name) {
  const auto found = std::ranges::find(groups, text, &Groups::value_type::first);
  (found == groups.end() ? groups.emplace_back(text, std::vector<std::string>{}) : *found)
      .second.push_back(name);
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

std::string ulps_text(const std::optional<double>& error) {
  return error ? describe_ulps(*error) : "-";
}

/// The names of the results that equal `bits`.
std::string which_give(const Record& record, const std::string& bits) {
  const Format& format = *find_any_format(record.result_format);
  const auto gives = [&](const std::string& got) {
    return same_but_for_payload(format, *from_hex(got), *from_hex(bits));
  };
  std::vector<std::string> names;
  if (record.as_written && gives(*record.as_written)) {
    names.emplace_back("as written");
  }
  for (const Evaluation* outcome : outcomes_of(record)) {
    if (gives(outcome->got)) {
      names.push_back(label_of(*outcome));
    }
  }
  return join(names, ", ");
}

std::string title_of(const Record& record) {
  auto rounding = record.request.rounding;
  if (rounding == "nearest" || rounding == "zero") {
    rounding = rounding == "zero" ? "toward zero" : "to nearest";
  }
  return fmt::format("{} in {}{}, rounding {}", *record.expression, record.format,
                     record.as_written ? "" : " into " + record.result_format, rounding);
}

Sheet input_sheet(const Record& record) {
  Sheet sheet{"", "<<<<", {"input", "bits", "stored as", "error in storing"}};
  for (const StoredValue& value : record.values) {
    const Delivery& delivery = value.delivery;
    auto error = delivery.decision == "exact" ? "none" : delivery.decision;
    if (value.error) {
      error = signed_ulps(*delivery.ulp_error);
    }
    sheet.rows.push_back({value.name, delivery.bits, shortened(value.decimal, 40), error});
  }
  return sheet;
}

std::string bits_and_value(const std::string& format, const std::string& bits) {
  return bits + "  " + to_decimal(*find_any_format(format), *from_hex(bits));
}

std::vector<Fact> step_facts(const Record& record, std::size_t index) {
  const Step& step = record.steps[index];
  const Delivery& delivery = step.delivery;
  std::vector<Fact> facts{{"exact", digits_text(delivery.unrounded)}};
  std::ranges::move(rounding_facts(delivery, record.request.rounding), std::back_inserter(facts));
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
  for (const Evaluation* outcome : outcomes_of(record)) {
    if (const auto& bits = outcome->steps[index]; !bits.empty() && bits != delivery.bits) {
      group(others,
            bits_and_value(delivery.format, bits) +
                (outcome->parts_at == index + 1 ? "  <- parts here:" : "  on"),
            label_of(*outcome));
    }
  }
  for (const auto& [text, names] : others) {
    facts.emplace_back("but", text + " " + join(names, ", "));
  }
  return facts;
}

Sheet step_sheet(const Record& record) {
  Sheet sheet{"", "><<<<<<", {"step", "operation", "bits", "value", "GRS", "decision", ""}};
  sheet.note = "GRS: the guard, round and sticky bits. --detail shows each step in full.";
  for (const Step& step : record.steps) {
    const auto number = sheet.rows.size() + 1;
    const Delivery& delivery = step.delivery;
    std::vector<std::string> parting;
    for (const Evaluation* outcome : outcomes_of(record)) {
      if (outcome->parts_at == number) {
        parting.push_back(outcome->target);
      }
    }
    std::vector notes{delivery.flags == "none" || delivery.flags == "inexact" ? "" : delivery.flags,
                      loss_in(step), parting.empty() ? "" : "<- parts: " + join(parting, ", ")};
    std::erase(notes, "");
    const auto& cut = delivery.cut;
    sheet.rows.push_back({fmt::format("#{}", number), step.text, delivery.bits,
                          to_decimal(*find_any_format(delivery.format), *from_hex(delivery.bits)),
                          cut ? fmt::format("{}{}{}", cut->guard, cut->round, cut->sticky) : "",
                          delivery.decision, join(notes, "; ")});
  }
  return sheet;
}

Sheet result_sheet(const Record& record) {
  const Format& format = *find_any_format(record.result_format);
  Sheet sheet{"", "<<<><<", {"result", "bits", "value", "ULP error", "flags", ""}};
  const auto add = [&](const std::string& name, const std::string& bits, std::vector<Cell> rest) {
    rest.insert(rest.begin(), {name, bits, to_decimal(format, *from_hex(bits))});
    sheet.rows.push_back(std::move(rest));
  };
  if (record.exact) {
    add("exact, rounded once", *record.exact, {"", "", ""});
  }
  if (record.as_written) {
    add("as written", *record.as_written,
        {ulps_text(record.as_written_ulp_error), *record.flags, ""});
  }
  for (const Evaluation* outcome : outcomes_of(record)) {
    add(label_of(*outcome), outcome->got,
        {ulps_text(outcome->ulp_error), outcome->flags.value_or(""),
         outcome->parts_at
             ? fmt::format("parts at #{}{}", *outcome->parts_at,
                           outcome->got == record.steps.back().delivery.bits ? ", rejoins" : "")
             : ""});
  }
  return sheet;
}

/// Says which results are correctly rounded, and why each of the others differs.
std::vector<std::string> conclusions(const Record& record) {
  std::vector<std::string> sentences;
  if (!record.exact && record.exact_value) {
    sentences.push_back(fmt::format("The exact value is {}, which {} cannot hold.",
                                    digits_text(*record.exact_value), record.result_format));
  } else if (!record.exact) {
    sentences.emplace_back(
        "The exact value is not known: no precision that was tried decides how it rounds.");
  } else {
    const auto right = which_give(record, *record.exact);
    sentences.push_back(fmt::format("The exact value is {}. Correctly rounded: {}.",
                                    digits_text(*record.exact_value),
                                    right.empty() ? "none of these" : right));
  }
  Groups reasons;
  for (const Evaluation& outcome : record.results) {
    if (outcome.notes.empty() && outcome.causes.empty()) {
      continue;
    }
    const auto causes = outcome.causes.empty()
                            ? ""
                            : fmt::format(" ({}{})", join(outcome.causes, ", "),
                                          outcome.documented ? "" : "; NOT documented");
    group(
        reasons,
        fmt::format("{}: {}{}.", outcome.parts_at ? fmt::format(", at #{}", *outcome.parts_at) : "",
                    outcome.notes.empty() ? "no model gives these bits" : join(outcome.notes, "; "),
                    causes),
        label_of(outcome));
  }
  for (const auto& [reason, names] : reasons) {
    sentences.push_back(join(names, ", ") + reason);
  }
  return sentences;
}

Card result_card(const Record& record, const Sheet& results) {
  const auto standard = record.exact.value_or(record.as_written.value_or(""));
  Card card{fmt::format("Bits that differ from the {} result are marked",
                        record.exact ? "correctly rounded" : "as-written")};
  for (const auto& row : results.rows) {
    card.rows.push_back(
        {row.at(0).text, find_any_format(record.result_format), row.at(1).text, standard});
  }
  return card;
}

}  // namespace

void add_expression(Document& document, const Record& record) {
  constexpr std::size_t most_steps_in_full = 4;
  const bool is_short = record.as_written && record.steps.size() <= most_steps_in_full;
  document.scope = {title_of(record)};
  Section steps{"Step by step", {input_sheet(record)}};
  steps.blocks.emplace_back(deferred("", is_short ? Shown::open : Shown::detail, [&record] {
    std::vector<Block> in_full;
    for (std::size_t step = 0; step < record.steps.size(); ++step) {
      in_full.emplace_back(FactList{fmt::format("#{} = {}", step + 1, record.steps[step].text),
                                    step_facts(record, step), true});
    }
    return in_full;
  }));
  if (!is_short) {
    steps.blocks.emplace_back(Section{"", {step_sheet(record)}, Shown::brief});
  }
  const auto sheet = result_sheet(record);
  Section results{"Results", {sheet, Section{"", {result_card(record, sheet)}, Shown::page_only}}};
  steps.is_titled_in_terminal = results.is_titled_in_terminal = false;
  document.sections = {std::move(steps), std::move(results)};
  for (auto& sentence : conclusions(record)) {
    document.verdict.push_back({Tone::plain, std::move(sentence)});
  }
}

}  // namespace ulpscope::explain
