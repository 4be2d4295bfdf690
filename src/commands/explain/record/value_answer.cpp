#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "src/commands/explain/record/answer.h"
#include "src/commands/explain/record/words.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "src/program/expression/named_numbers.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

constexpr std::string_view not_exactly = "cannot be stored exactly, and ";

std::string format_sentence(const FormatFacts& facts) {
  const Format& format = any_format_named(facts.format);
  if (format.is_integer()) {
    return fmt::format("The format {} holds the whole numbers from {} to {}.", facts.format,
                       number_text(facts.format, facts.lowest),
                       number_text(facts.format, facts.largest));
  }
  const auto size_of = [&](const std::string& bits) {
    return with_digits(decode(format, *from_hex(bits)), 6);
  };
  return fmt::format(
      "A value in {} has {} bits of precision, or about {:.1f} decimal digits, and the finite "
      "positive values run from {} to {}.",
      format_words(facts.format), format.precision, format.precision * 0.30103,
      size_of(*facts.least_subnormal), size_of(facts.largest));
}

std::string stored_text(const StoredValue& value) {
  if (value.category.ends_with("NaN")) {
    return "a " + value.category;
  }
  const auto about = [&](int digits) {
    return "about " + with_digits(*parse_number(value.decimal), digits);
  };
  constexpr std::size_t most_digits = 57;  // Enough for all of 0.1 in binary64.
  if (value.decimal.size() > most_digits) {
    return about(20);
  }
  constexpr std::size_t most_to_count = 20;
  const bool is_huge = std::min(value.decimal.find('.'), value.decimal.size()) > most_to_count;
  return is_huge ? fmt::format("{} ({})", value.decimal, about(3)) : value.decimal;
}

/// What C and the targets make of the value, which is the first of the edges.
std::string conversion_clause(const Record& record, const FormatFacts& facts,
                              const StoredValue& value) {
  const Edge& edge = facts.edges.front();
  std::string text;
  if (!edge.truncated) {
    text = "; C leaves the conversion undefined";
  } else if (*edge.truncated != value.delivery.bits) {
    text = "; from f64, a cast in C gives " + number_text(facts.format, *edge.truncated);
  }
  Groups results;
  for (std::size_t index = 0; index < edge.results.size(); ++index) {
    const auto& compiler = record.environment.compilers[index];
    group(results, number_text(facts.format, edge.results[index]),
          labelled(compiler.target, compiler.origin));
  }
  for (const auto& [result, targets] : results) {
    text += fmt::format(", and on {} a cast gives {}", listed(targets), result);
  }
  return text;
}

/// What follows the value's name in a sentence.
std::string fate_of(const StoredValue& value) {
  const auto& decision = value.delivery.decision;
  if (decision == "exact") {
    if (value.decimal == value.name) {
      return "is stored exactly";
    }
    return (value.ulp_exponent ? "is stored exactly, and is " : "is stored as ") +
           stored_text(value);
  }
  if (decision == "no-place" && value.category == "integer") {
    return "does not fit";
  }
  if (decision == "overflow" || value.category == "zero") {
    return fmt::format("is too {}, and becomes {}", decision == "overflow" ? "large" : "small",
                       stored_text(value));
  }
  return fmt::format("{}becomes {}", not_exactly, stored_text(value));
}

std::string value_sentence(const Record& record, const TypedValue& typed, std::size_t index) {
  const StoredValue& value = record.workings.values[index];
  const FormatFacts& facts = record.formats[index];
  const auto format = format_words(facts.format);
  if (typed.pattern) {
    return fmt::format("In {}, {} mean {}{}.", format,
                       index == 0 ? "the bits " + value.delivery.bits : "they", stored_text(value),
                       value.category == "subnormal" ? ", which is subnormal" : "");
  }
  if (const Constant* constant = find_constant(value.name);
      constant != nullptr && constant->format == find_any_format(facts.format)) {
    return fmt::format("{} is {} in {}, which is {}.", value.name, constant->meaning, format,
                       stored_text(value));
  }
  auto fate = fate_of(value);
  const auto conversion = facts.edges.empty() ? "" : conversion_clause(record, facts, value);
  if (index == 0) {
    return fmt::format("{}, {} {}{}.", in_format(facts.format, record.request), brief(value.name),
                       fate, conversion);
  }
  const auto first = fate_of(record.workings.values.front());
  if (fate == first && conversion.empty()) {
    return fmt::format("The same is true in {}.", format);
  }
  if (fate.starts_with(not_exactly) && first.starts_with(not_exactly)) {
    fate.erase(0, not_exactly.size());
  }
  return fmt::format("In {} it {}{}.", format, fate, conversion);
}

}  // namespace

std::vector<Statement> answer_on_formats(const Record& record) {
  const auto& values = record.workings.values;
  const auto typed = values.empty() ? std::nullopt : read_typed_value(values.front().name);
  // What 0.1f is in f64 would only confuse, unless it was asked for.
  const std::size_t most = typed && typed->as_typed && record.request.formats.empty() ? 1 : 2;
  std::vector<Statement> answer;
  for (std::size_t index = 0; index < std::min(record.formats.size(), most); ++index) {
    answer.push_back({Tone::plain, typed ? value_sentence(record, *typed, index)
                                         : format_sentence(record.formats[index])});
  }
  return answer;
}

std::string doubt_about_digits(const Record& record) {
  const auto& word = record.request.subject;
  constexpr std::size_t fewest_digits = 8;
  const bool may_be_bits = word.size() >= fewest_digits &&
                           word.find_first_not_of("01") == word.npos &&
                           reading_of_digits(word) == BareDigits::decimal;
  return may_be_bits ? "These digits were read as a decimal. If they are bits, put 0b before them."
                     : "";
}

}  // namespace ulpscope::explain
