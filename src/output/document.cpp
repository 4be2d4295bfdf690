#include "src/output/document.h"

#include <algorithm>

#include "src/commands/common/replay.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string text_of(const Sheet& sheet) {
  auto alignments = sheet.alignments;
  std::ranges::replace(alignments, 'c', '<');
  const bool is_wide = alignments.size() > 8;
  Table table(alignments, is_wide ? 1 : 2);
  // Names take two lines, except in the columns of words.
  std::vector<std::string> upper(alignments.size());
  auto lower = sheet.header;
  for (std::size_t column = 0; column < upper.size(); ++column) {
    if (const auto space = lower[column].rfind(' ');
        space != std::string::npos && alignments[column] != '<') {
      upper[column] = lower[column].substr(0, space);
      lower[column].erase(0, space + 1);
    }
  }
  if (!join(upper, "").empty()) {
    table.add(upper);
  }
  table.add(lower);
  for (const auto& row : sheet.rows) {
    std::vector<std::string> cells(row.size());
    std::ranges::transform(row, cells.begin(),
                           [](const Cell& cell) { return cell.text == "·" ? "." : cell.text; });
    cells.front().insert(0, row.size() > 1 && sheet.rows.front().size() == 1 ? "  " : "");
    table.add(cells);
  }
  return table.text() + (sheet.note.empty() ? "" : wrapped(sheet.note, "", ""));
}

}  // namespace

void Sheet::head(const std::string& heading) {
  const auto last =
      std::find_if(rows.rbegin(), rows.rend(), [](const auto& row) { return row.size() == 1; });
  if (last == rows.rend() || last->front().text != heading) {
    rows.push_back({heading});
  }
}

std::string as_text(const Document& document) {
  auto text = wrapped(document.title) + "\n";
  for (const auto& [tone, sentence, card] : document.findings) {
    text += wrapped(sentence, tone == Tone::bad ? "! " : "- ") +
            (card && !card->command.empty() ? replay_line(card->command, 2) : "");
  }
  for (const Section& section : document.sections) {
    for (const Block& block : section.blocks) {
      if (const auto* sheet = std::get_if<Sheet>(&block);
          sheet != nullptr && section.shown == Section::Shown::open) {
        text +=
            "\n" + (sheet->title.empty() ? section.title : sheet->title) + "\n" + text_of(*sheet);
      }
    }
  }
  return text;
}

}  // namespace ulpscope
