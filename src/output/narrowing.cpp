#include "src/output/narrowing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace ulpscope {
namespace {

enum class Mention : std::uint8_t { none, with_mode, plain };

/// Only whole words count, so `exp` is not in `expm1`. `host:fma` has `host` only with a mode.
Mention mention_of(std::string_view word, std::string_view text) {
  const auto byte_at = [&](std::size_t index) {
    return static_cast<unsigned char>(index < text.size() ? text[index] : ' ');
  };
  const auto is_in_name = [&](std::size_t index) {
    return std::isalnum(byte_at(index)) != 0 || byte_at(index) == '_';
  };
  auto found = Mention::none;
  for (auto start = text.find(word); start != text.npos; start = text.find(word, start + 1)) {
    const auto end = start + word.size();
    if (!is_in_name(start - 1) && !is_in_name(end)) {
      const bool has_mode =
          byte_at(end) == ':' && (std::isalpha(byte_at(end + 1)) != 0 || byte_at(end + 1) == '-');
      found = std::max(found, has_mode ? Mention::with_mode : Mention::plain);
    }
  }
  return found;
}

std::string words_of(const Card& card) {
  auto text = card.title + " " + join(card.sentences, " ") + " " + card.command;
  for (const BitRow& row : card.rows) {
    text += " " + row.label;
  }
  return text;
}

/// The words of each topic that the text seen so far has not mentioned.
class Sought {
 public:
  explicit Sought(std::vector<Topic> topics) : topics_(std::move(topics)) {}

  Sought after(const std::string& text) const {
    auto rest = *this;
    const auto lowered = lower_case(text);
    const auto is = [&](Mention mention) {
      return [&, mention](const auto& word) {
        return mention_of(lower_case(word), lowered) == mention;
      };
    };
    // What stands under the name of another target is about that one.
    std::erase_if(rest.topics_, [&](const Topic& topic) {
      return std::ranges::any_of(topic, is(Mention::with_mode));
    });
    for (Topic& topic : rest.topics_) {
      std::erase_if(topic, is(Mention::plain));
    }
    return rest;
  }

  bool is_found() const { return std::ranges::any_of(topics_, &Topic::empty); }

  Blocks among(std::vector<Block> blocks) const {
    if (!is_found()) {
      Blocks kept;
      for (Block& block : blocks) {
        if (std::visit([&](auto& part) { return narrow(part); }, block)) {
          kept.push_back(std::move(block));
        }
      }
      return kept;
    }
    return blocks;
  }

  // Each returns whether anything is left.
  bool narrow(Statement& statement) const {
    const auto rest = after(statement.text);
    if (rest.after(statement.card ? words_of(*statement.card) : "").is_found()) {
      return true;
    }
    statement.evidence = rest.among(std::move(statement.evidence));
    return !statement.evidence.empty();
  }

  bool narrow(const Card& card) const { return after(words_of(card)).is_found(); }

  bool narrow(Sheet& sheet) const {
    const auto in_sheet = after(sheet.title + " " + join(sheet.header, " "));
    auto in_group = in_sheet;
    std::string heading;
    for (auto& row : std::exchange(sheet.rows, {})) {
      std::string text;
      for (const Cell& cell : row) {
        text += cell.text + " ";
      }
      if (row.size() == 1 && sheet.alignments.size() > 1) {
        heading = row.front().text;
        in_group = in_sheet.after(text);
      } else if (in_group.after(text).is_found()) {
        if (!heading.empty()) {
          sheet.rows.push_back({std::exchange(heading, "")});
        }
        sheet.rows.push_back(std::move(row));
      }
    }
    return !sheet.rows.empty();
  }

  bool narrow(FactList& list) const {
    const auto rest = after(list.title);
    std::erase_if(list.facts, [&](const Fact& fact) {
      return !rest.after(fact.label + " " + fact.text).is_found();
    });
    return !list.facts.empty();
  }

  bool narrow(Listing& listing) const {
    const auto rest = after(listing.file);
    std::erase_if(listing.lines, [&](const SourceLine& line) {
      auto text = line.text;
      for (const Statement& note : line.notes) {
        text += " " + note.text;
      }
      return !rest.after(text).is_found();
    });
    return !listing.lines.empty();
  }

  static bool narrow(const Plot& /*plot*/) { return false; }

  bool narrow(Section& section) const {
    if (section.shown == Shown::brief || section.shown == Shown::page_only) {
      return false;
    }
    section.blocks = after(section.title).among(section.all_blocks());
    section.make_blocks = {};
    return !section.blocks.empty();
  }

 private:
  std::vector<Topic> topics_;
};

template <class Part>
std::vector<Part> parts_about(const std::vector<Part>& parts, const Sought& sought) {
  std::vector<Part> kept;
  for (Part part : parts) {
    if (sought.narrow(part)) {
      kept.push_back(std::move(part));
    }
  }
  return kept;
}

}  // namespace

Document narrowed(const Document& document, const std::vector<Topic>& topics) {
  const Sought sought(topics);
  Document narrow{document.title,
                  document.subtitle,
                  parts_about(document.findings, sought),
                  parts_about(document.sections, sought),
                  document.scope,
                  document.verdict};
  std::vector<std::string> names(topics.size());
  std::ranges::transform(topics, names.begin(), [](const Topic& topic) {
    return "'" + join(topic, "' together with '") + "'";
  });
  const auto wanted = join(names, ", or ");
  narrow.scope.push_back(
      narrow.findings.empty() && narrow.sections.empty()
          ? fmt::format(
                "No detail mentions {}. To see several subjects, give --detail once for each.",
                wanted)
          : fmt::format("Only the details that mention {} are shown.", wanted));
  return narrow;
}

}  // namespace ulpscope
