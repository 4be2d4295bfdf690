#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "src/output/bit_fields.h"
#include "src/output/layout.h"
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
  return fence + "\n" + text + fence + "\n\n";
}

std::string markdown_paragraph(const std::string& text, const char* lead = "") {
  return text.empty() ? "" : lead + escaped(text) + "\n\n";
}

std::string table_row(const std::vector<std::string>& cells) {
  return "| " + join(cells, " | ") + " |\n";
}

struct MarkdownWriter {
  std::string operator()(const Statement& statement) const {
    return markdown_paragraph(statement.text, statement.tone == Tone::bad ? "**!** " : "") +
           (statement.card ? body_of(*statement.card) : "");
  }

  std::string operator()(const Card& card) const {
    return markdown_paragraph(card.title, "#### ") + body_of(card);
  }

  std::string operator()(const Sheet& sheet) const {
    std::vector<std::string> header;
    std::vector<std::string> rule;
    for (std::size_t column = 0; column < sheet.header.size(); ++column) {
      const char alignment = sheet.alignments[column];
      header.push_back(escaped(sheet.header[column]));
      rule.emplace_back(alignment == '>' ? "--:" : alignment == '^' ? ":-:" : "---");
    }
    auto text = markdown_paragraph(sheet.title, "### ") + table_row(header) + table_row(rule);
    for (const auto& row : sheet.rows) {
      std::vector<std::string> cells(header.size());
      std::ranges::transform(row, cells.begin(),
                             [](const Cell& cell) { return escaped(cell.text); });
      cells.front() = row.size() == 1 ? "**" + cells.front() + "**" : cells.front();
      text += table_row(cells);
    }
    return text + "\n" + markdown_paragraph(sheet.note);
  }

  std::string operator()(const FactList& list) const {
    auto text = markdown_paragraph(list.title, "### ");
    for (const auto& [label, fact] : list.facts) {
      text += fmt::format("- {}{}\n", label.empty() ? "" : escaped(label) + ": ", escaped(fact));
    }
    return text + "\n";
  }

  std::string operator()(const Listing& listing) const {
    std::string text;
    for (const auto& [number, line, notes] : listing.lines) {
      text += fmt::format("{:>4}  {}\n", number, line);
      for (const Statement& note : notes) {
        text += wrapped(note.text, "      ^ ", "        ");
      }
    }
    return markdown_paragraph(listing.title, "### ") + fenced(text);
  }

  std::string operator()(const Plot& /*plot*/) const { return ""; }

  static std::string body_of(const Card& card) {
    Table table("<<<<");
    for (const BitRow& row : card.rows) {
      const auto [value, fields, marks] = spelt(row);
      table.add({row.label, fields, row.bits, value});
      if (marks.find('^') != std::string::npos) {
        table.add({"", marks});
      }
    }
    const auto code = table.text() + (card.command.empty() ? "" : "$ " + card.command + "\n");
    return markdown_paragraph(join(card.sentences, " ")) + (code.empty() ? "" : fenced(code));
  }
};

}  // namespace

std::string as_markdown(const Document& document, bool detail) {
  auto text = markdown_paragraph(document.title, "# ") + markdown_paragraph(document.subtitle) +
              "## Findings\n\n";
  for (const Statement& finding : document.findings) {
    text += MarkdownWriter{}(finding);
  }
  for (const auto& [title, blocks, shown] : document.sections) {
    std::string contents;
    for (const Block& block : blocks) {
      contents +=
          detail || shown != Section::Shown::on_request ? std::visit(MarkdownWriter{}, block) : "";
    }
    text += contents.empty() ? "" : markdown_paragraph(title, "## ") + contents;
  }
  text.pop_back();
  return text;
}

}  // namespace ulpscope
