#include "src/commands/check/record/cells.h"

#include <fmt/core.h>

#include "src/commands/check/record/findings.h"
#include "src/commands/check/record/replay.h"
#include "src/commands/common/witness_card.h"
#include "src/judge/causes.h"
#include "support/text.h"

namespace ulpscope::check {

int DeviationExample::rank() const {
  if (variant->undocumented > 0) {
    return 0;
  }
  if (result->format == "f32") {
    return 1;
  }
  return result->format == "f64" ? 2 : 3;
}

Witness DeviationExample::witness() const {
  auto shown = variant->witness;
  const CauseFacts* facts = find_cause(variant->name);
  if (facts != nullptr && facts->kind == Kind::integer_conversion) {
    shown.expected = shown.got;
  }
  return shown;
}

std::string DeviationExample::standing() const {
  const auto* facts = find_cause(variant->name);
  if (facts == nullptr) {
    return "";
  }
  auto rule = fmt::format("IEEE 754 {} {} it", facts->clause,
                          facts->standing == Standing::forbidden ? "forbids" : "permits");
  if (facts->standing == Standing::undefined) {
    rule = fmt::format("Undefined in C (see IEEE 754 {})", facts->clause);
  }
  const auto excuse =
      variant->undocumented > 0
          ? fmt::format("NOT documented in {}", counted(variant->undocumented, "case"))
          : "Documented: " + variant->source;
  return fmt::format("{}. {}.", rule, excuse);
}

Card DeviationExample::card(const Record& record) const {
  const CauseFacts* facts = find_cause(variant->name);
  auto made = witness_card(
      fmt::format("{}: {}", label_of(*result),
                  facts != nullptr ? facts->description : variant->name),
      *result, witness(), replay_command(record, *result, witness()),
      result->family == "pattern" || result->family == "matrix" ? "as written" : "correct");
  made.sentences.push_back(fmt::format("{} of {} of {}. {}", with_commas(variant->count),
                                       counted(result->cases, "case"), describe_subject(*result),
                                       standing()));
  return made;
}

Cell mark_cell(char mark, const std::string& title) {
  const auto cell = [&](const char* text, Tone tone, const char* meaning) {
    Cell made(text, tone);
    made.meaning = title + ": " + meaning;
    return made;
  };
  switch (mark) {
    case '!':
      return cell("FINDING", Tone::bad, "not documented");
    case 'x':
      return cell("yes", Tone::notable, "documented");
    case '.':
      return cell("-", Tone::quiet, "not seen");
    default:
      return cell("", Tone::quiet, "not tested");
  }
}

Cell error_cell(const Record& record, const Result& result, const std::string& figure) {
  Cell cell =
      findings_in(result, record.request).empty() ? Cell(figure) : Cell(figure + " !", Tone::bad);
  if (result.worst) {
    cell.cards = [&record, &result] {
      return std::vector{witness_card("The largest error of " + describe_subject(result), result,
                                      *result.worst,
                                      replay_command(record, result, *result.worst))};
    };
  }
  return cell;
}

std::string describe_scaled(double error) {
  return error == 0 ? "0" : fmt::format("{:.1e}", error);
}

}  // namespace ulpscope::check
