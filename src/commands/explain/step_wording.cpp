#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/commands/common/result_words.h"
#include "src/commands/explain/rounding_wording.h"
#include "src/commands/explain/wording.h"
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

std::vector<const Evaluation*> outcomes_of(const ExplainRecord& record) {
  std::vector<const Evaluation*> all;
  for (const auto* outcomes : {&record.fused, &record.results}) {
    for (const Evaluation& outcome : *outcomes) {
      all.push_back(&outcome);
    }
  }
  return all;
}

using Groups = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// Says once what is true of several names.
void group(Groups& groups, const std::string& text, const std::string& name) {
  const auto found = std::ranges::find(groups, text, &Groups::value_type::first);
  (found == groups.end() ? groups.emplace_back(text, std::vector<std::string>{}) : *found)
      .second.push_back(name);
}

std::string loss_in(const Step& step) {
  if (step.absorbed) {
    return fmt::format("the {} term is too small to change the other", *step.absorbed);
  }
  // One bit goes in most subtractions, and is no cause for remark.
  return step.cancelled_bits.value_or(0) < 2 ? ""
         : step.delivery.cut ? fmt::format("{} leading bits cancel", *step.cancelled_bits)
                             : fmt::format("all {} bits cancel", *step.cancelled_bits);
}

std::string ulps_text(const std::optional<double>& error) {
  return error ? describe_ulps(*error) : "-";
}

/// The names of the results that equal `bits`.
std::string which_give(const ExplainRecord& record, const std::string& bits) {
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

}  // namespace

std::string title_of(const ExplainRecord& record) {
  const auto& rounding = record.request.rounding;
  if (!record.expression) {
    return record.values.empty() ? record.format : record.values.front().name;
  }
  return fmt::format("{} in {}{}, rounding {}", *record.expression, record.format,
                     record.as_written ? "" : " into " + record.result_format,
                     rounding == "nearest" ? "to nearest"
                     : rounding == "zero"  ? "toward zero"
                                           : rounding);
}

Facts step_facts(const ExplainRecord& record, std::size_t index) {
  const Step& step = record.steps[index];
  const Delivery& delivery = step.delivery;
  Facts facts{{"exact", digits_text(delivery.unrounded)}};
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

Rows step_rows(const ExplainRecord& record) {
  Rows table{"><<<<<<", {{"step", "operation", "bits", "value", "GRS", "decision", ""}}};
  for (const Step& step : record.steps) {
    const auto number = table.rows.size();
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
    table.rows.push_back({fmt::format("#{}", number), step.text, delivery.bits,
                          to_decimal(*find_any_format(delivery.format), *from_hex(delivery.bits)),
                          cut ? fmt::format("{}{}{}", cut->guard, cut->round, cut->sticky) : "",
                          delivery.decision, join(notes, "; ")});
  }
  return table;
}

Rows result_rows(const ExplainRecord& record) {
  const Format& format = *find_any_format(record.result_format);
  Rows table{"<<<><<", {{"result", "bits", "value", "ULP error", "flags", ""}}};
  const auto add = [&](const std::string& name, const std::string& bits,
                       std::vector<std::string> rest) {
    rest.insert(rest.begin(), {name, bits, to_decimal(format, *from_hex(bits))});
    table.rows.push_back(std::move(rest));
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
  return table;
}

std::vector<std::string> conclusions(const ExplainRecord& record) {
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

}  // namespace ulpscope::explain
