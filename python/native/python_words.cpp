#include "python/native/python_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ulpscope::python {
namespace {

using Phrases = std::vector<std::pair<std::string_view, std::string_view>>;

const Phrases python_phrases{
    {"the files do not", "the two sides do not"},
    {"the files hold", "the two sides hold"},
    {"only one file", "only one side"},
    {"in one file only", "on one side only"},
    {"; in text, --ignore PATTERN leaves out the lines that match", ""},
    // Nothing is known of a callable's documentation.
    {"are wrong in a way that the target does not document",
     "have a wrong NaN, infinity or sign of zero"},
    {"results are wrong through the handling of overflow and NaNs",
     "results are wrongly NaN, infinite or finite"},
    {"the handling of overflow and NaNs", "a wrong NaN, infinity or finite number"},
    {", which the target does not document", ""},
    {", which is NOT documented", ""},
    {"use 'ulpscope bisect' on the program, or 'ulpscope audit' on a function",
     "use ulpscope.torch.compare on a PyTorch model, or 'ulpscope audit' on compiled code"},
    {"result with --ref", "result as the argument --ref"},
    {"add --max-ulp and a number", "give --max-ulp"}};

// The limits that are suggested for --abs and --rel also hold as numpy's.
const std::map<std::string, std::string> keywords{
    {"--abs", "atol"},        {"--atol", "atol"},     {"--rel", "rtol"},
    {"--rtol", "rtol"},       {"--ref", "ref"},       {"--ref-factor", "ref_factor"},
    {"--max-ulp", "max_ulp"}, {"--noise", "noise"},   {"--only", "only"},
    {"--skip", "skip"},       {"--format", "format"}, {"--range", "range"},
    {"--seconds", "seconds"}, {"--cases", "cases"},   {"--threads", "threads"},
    {"--against", "against"}};

std::string replaced(std::string text, const Phrases& phrases) {
  for (const auto& [before, after] : phrases) {
    for (auto at = text.find(before); at != text.npos; at = text.find(before, at + after.size())) {
      text.replace(at, before.size(), after);
    }
  }
  return text;
}

/// The shell's word at the start of `text`, without the punctuation of the sentence.
std::string_view first_word(std::string_view text) {
  if (text.starts_with('\'')) {
    return text.substr(0, text.find('\'', 1) + 1);
  }
  const auto word = text.substr(0, text.find(' '));
  return word.substr(0, word.find_last_not_of(".,:;)") + 1);
}

/// Empty if `word` is no option's value, but the next word of the sentence.
std::string as_python_value(std::string_view word) {
  if (word.size() > 1 && word.starts_with('\'')) {
    word = word.substr(1, word.size() - 2);
  }
  if (const auto equals = word.rfind('='); equals != word.npos) {
    return fmt::format("{{'{}': {}}}", word.substr(0, equals), word.substr(equals + 1));
  }
  if (find_format(word) != nullptr) {
    return fmt::format("'{}'", word);
  }
  return word.find_first_of("0123456789") == 0 ? std::string(word) : "";
}

class Rewording {
 public:
  void operator()(std::string& text) const { text = with_keywords(replaced(text, python_phrases)); }

  template <class Item>
  void operator()(std::vector<Item>& items) const {
    for (Item& item : items) {
      (*this)(item);
    }
  }

  void operator()(Block& block) const { std::visit(*this, static_cast<Block::variant&>(block)); }

  void operator()(Statement& statement) const {
    (*this)(statement.text);
    (*this)(statement.evidence);
    if (statement.card) {
      (*this)(*statement.card);
    }
  }

  void operator()(Card& card) const {
    (*this)(card.sentences);
    card.command.clear();
  }

  void operator()(Cell& cell) const {
    (*this)(cell.text);
    defer(cell.cards);
  }

  void operator()(Sheet& sheet) const {
    (*this)(sheet.note);
    (*this)(sheet.rows);
  }

  void operator()(FactList& list) const {
    std::erase_if(list.facts, [](const Fact& fact) { return fact.text.empty(); });
    for (Fact& fact : list.facts) {
      (*this)(fact.label);
      (*this)(fact.text);
      fact.command.clear();
    }
  }

  void operator()(Listing& /*listing*/) const {}

  void operator()(Plot& plot) const {
    (*this)(plot.caption);
    for (Trace& trace : plot.traces) {
      trace.command.clear();
    }
  }

  void operator()(Section& section) const {
    (*this)(section.title);
    (*this)(section.blocks);
    defer(section.make_blocks);
  }

 private:
  template <class Items>
  void defer(std::function<Items()>& make) const {
    if (make) {
      make = [reword = *this, original = make] {
        auto items = original();
        reword(items);
        return items;
      };
    }
  }
};

}  // namespace

std::string with_keywords(const std::string& text) {
  std::string result;
  std::string_view rest = text;
  std::string previous;  // The keyword whose value ends `result`.
  for (auto at = rest.find("--"); at != rest.npos; at = rest.find("--")) {
    const auto between = rest.substr(0, at);
    const auto option =
        rest.substr(at, rest.find_first_not_of("-abcdefghijklmnopqrstuvwxyz", at) - at);
    rest.remove_prefix(at + option.size());
    const auto keyword = keywords.find(std::string(option));
    const auto word = rest.starts_with(' ') ? first_word(rest.substr(1)) : "";
    const auto value = as_python_value(word);
    if (keyword == keywords.end() || value.empty()) {
      result += fmt::format("{}{}", between, keyword == keywords.end() ? option : keyword->second);
      previous.clear();
      continue;
    }
    rest.remove_prefix(1 + word.size());
    const bool follows = !previous.empty() && between == " ";
    if (follows && previous == keyword->second && result.ends_with('}') && value.ends_with('}')) {
      result.replace(result.size() - 1, 1, ", " + value.substr(1));
    } else {
      result += fmt::format("{}{}={}", follows ? ", " : between, keyword->second, value);
    }
    previous = keyword->second;
  }
  return result.append(rest);
}

Document in_python_words(Document document) {
  std::erase_if(document.next_steps, [](const Block& block) {
    const auto* card = std::get_if<Card>(&block);
    return card != nullptr && !card->command.empty();
  });
  const Rewording reword;
  reword(document.verdict);
  reword(document.findings);
  reword(document.sections);
  reword(document.next_steps);
  return document;
}

}  // namespace ulpscope::python
