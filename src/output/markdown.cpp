#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "src/output/bit_fields.h"
#include "src/output/layout.h"
#include "src/output/narrowing.h"
#include "src/output/text_table.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string escaped(const std::string& text) {
  std::string safe;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char c = text[index];
    const bool is_within_word = c == '_' && index > 0 &&
                                std::isalnum(static_cast<unsigned char>(text[index - 1])) != 0 &&
                                std::isalnum(static_cast<unsigned char>(text[index + 1])) != 0;
    safe += !is_within_word && std::string_view("\\`*_[]<>|&#~$").find(c) != std::string_view::npos
                ? "\\"
                : "";
    safe += c == '\n' || c == '\r' ? ' ' : c;
  }
  return safe;
}

/// The fence is longer than any run of backticks in the text.
std::string fenced(const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) {
    fence += '`';
  }
  return text.empty() ? "" : fence + "\n" + text + fence + "\n\n";
}

std::string escaped_paragraph(const std::string& text, const std::string& lead = "") {
  return text.empty() ? "" : lead + escaped(text) + "\n\n";
}

std::string table_row(const std::vector<std::string>& cells) {
  return "| " + join(cells, " | ") + " |\n";
}

std::string prompted(const std::string& command) {
  return command.empty() ? "" : "$ " + command + "\n";
}

class MarkdownWriter {
 public:
  explicit MarkdownWriter(bool detail) : detail_(detail) {}

  std::string operator()(const Statement& statement) {
    if (!shows(statement.shown)) {
      return "";
    }
    return escaped_paragraph(statement.text, statement.tone == Tone::bad ? "**!** " : "") +
           written(statement.evidence) + (statement.card ? body_of(*statement.card) : "");
  }

  std::string operator()(const Card& card) const {
    return escaped_paragraph(card.title, "#### ") + body_of(card);
  }

  std::string operator()(const Sheet& sheet) const {
    if (sheet.rows.empty()) {
      return "";
    }
    std::vector<std::string> header(sheet.alignments.size());
    std::ranges::transform(sheet.header, header.begin(), escaped);
    std::vector<std::string> rule(header.size(), "---");
    for (std::size_t column = 0; column < rule.size(); ++column) {
      if (sheet.alignments[column] == '>') {
        rule[column] = "--:";
      } else if (sheet.alignments[column] == '^') {
        rule[column] = ":-:";
      }
    }
    auto text = escaped_paragraph(sheet.title, "### ") + table_row(header) + table_row(rule);
    for (const auto& row : sheet.rows) {
      std::vector<std::string> cells(header.size());
      std::ranges::transform(row, cells.begin(),
                             [](const Cell& cell) { return escaped(cell.text); });
      cells.front() = row.size() == 1 ? "**" + cells.front() + "**" : cells.front();
      text += table_row(cells);
    }
    return text + "\n" + escaped_paragraph(sheet.note);
  }

  std::string operator()(const FactList& list) const {
    if (list.facts.empty()) {
      return "";
    }
    auto text = escaped_paragraph(list.title, "### ");
    for (const auto& [label, fact, command] : list.facts) {
      if (!label.empty() || !fact.empty()) {
        text += fmt::format("- {}{}\n", label.empty() ? "" : escaped(label) + ": ", escaped(fact));
      }
      // The indent makes the command a part of the item above it.
      for (const auto& line : split(fenced(prompted(command)), "\n")) {
        text += "  " + line + "\n";
      }
    }
    return text + "\n";
  }

  std::string operator()(const Listing& listing) const {
    std::string text;
    for (const SourceLine& line : listing.lines) {
      text += fmt::format("{:>4}  {}\n", line.number, line.text);
      for (const Statement& note : line.notes) {
        text += wrapped(note.text, "      ^ ", "        ");
      }
    }
    return escaped_paragraph(listing.file, "### ") + fenced(text);
  }

  std::string operator()(const Plot& /*plot*/) const { return ""; }

  std::string operator()(const Section& section) {
    if (!shows(section.shown)) {
      return "";
    }
    const auto title = escaped_paragraph(section.title, depth_ == 0 ? "## " : "### ");
    depth_ += title.empty() ? 0 : 1;
    const auto contents = written(section.all_blocks());
    depth_ -= title.empty() ? 0 : 1;
    return contents.empty() ? "" : title + contents;
  }

 private:
  bool shows(Shown shown) const {
    const bool needs_detail = shown == Shown::on_request || shown == Shown::unabridged;
    return needs_detail ? detail_ : shown != Shown::brief;
  }

  std::string written(const std::vector<Block>& blocks) {
    std::string text;
    for (const Block& block : blocks) {
      text += std::visit(*this, block);
    }
    return text;
  }

  static std::string body_of(const Card& card) {
    Sheet bits{"", "ccccc"};
    for (const BitRow& row : card.rows) {
      const auto [value, fields, marks] = spelt(row);
      bits.rows.push_back({row.label, fields, row.bits, value, row.remark});
      if (marks.find('^') != std::string::npos) {
        bits.rows.push_back({Cell(""), Cell(marks)});
      }
    }
    return escaped_paragraph(join(card.sentences, " ")) +
           fenced(unfitted_table_text(bits) + prompted(card.command) + join(card.code, "\n") +
                  (card.code.empty() ? "" : "\n"));
  }

  bool detail_;
  int depth_ = 0;  // How many sections with a title are around the block in hand.
};

}  // namespace

std::string as_markdown(const Document& document, const View& view) {
  if (!view.topics.empty()) {
    return as_markdown(narrowed(document, view.topics), {true});
  }
  MarkdownWriter writer(view.detail);
  auto text = escaped_paragraph(document.title, "# ");
  for (const Statement& statement : document.verdict) {
    text += writer(statement);
  }
  text += escaped_paragraph(document.subtitle);
  for (const auto& line : document.scope) {
    text += escaped_paragraph(line);
  }
  text += writer(Section{findings_title, {document.findings.begin(), document.findings.end()}});
  text += writer(Section{next_steps_title, document.next_steps});
  for (const Section& section : document.sections) {
    text += writer(section);
  }
  text.pop_back();
  return text;
}

}  // namespace ulpscope
