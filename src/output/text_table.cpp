#include "src/output/text_table.h"

#include <algorithm>
#include <span>

#include "src/output/colour.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Lines = std::vector<std::string>;

struct TextColumn {
  char alignment;
  Lines name{};
  std::size_t cell_width = 0;
  std::size_t longest_word = 0;

  std::size_t width() const {
    auto widest = cell_width;
    for (const auto& line : name) {
      widest = std::max(widest, width_of(line));
    }
    return widest;
  }

  /// Breaks a name that is wider than the cells, at the space that leaves it narrowest.
  void break_name() {
    if (name.size() != 1) {
      return;
    }
    const auto whole = name.front();
    for (auto space = whole.find(' '); space != whole.npos; space = whole.find(' ', space + 1)) {
      const TextColumn broken{
          alignment, {whole.substr(0, space), whole.substr(space + 1)}, cell_width};
      if (broken.width() < width()) {
        name = broken.name;
      }
    }
  }

  /// How much narrower the column could be if its cells were wrapped, to no less than `narrowest`.
  std::size_t slack(std::size_t narrowest) const {
    const TextColumn wrapped{alignment, name, std::max(narrowest, longest_word)};
    return std::max(width(), wrapped.width()) - wrapped.width();
  }
};

class TextTable {
 public:
  TextTable(const Sheet& sheet, std::size_t indent, std::size_t most_rows)
      : rows_(sheet.rows.data(), std::min(sheet.rows.size(), most_rows)), indent_(indent) {
    const auto& names = sheet.short_header.empty() ? sheet.header : sheet.short_header;
    for (const char alignment : sheet.alignments) {
      const auto index = columns_.size();
      columns_.push_back({alignment, index < names.size() ? split(names[index], "\n") : Lines{}});
    }
    std::size_t inset = 0;
    for (const auto& row : rows_) {
      if (is_heading(row)) {
        inset = inset_below_heading;
      } else {
        measure(row, inset);
      }
    }
  }

  void fit_screen() {
    constexpr std::size_t most_spaced_columns = 10;
    constexpr std::size_t comfortable_width = 20;
    gap_ = columns_.size() > most_spaced_columns ? 1 : 2;
    if (excess_width() > 0) {
      std::ranges::for_each(columns_, &TextColumn::break_name);
    }
    if (wrap_to_fit(comfortable_width)) {
      return;
    }
    gap_ = 1;
    // Cramped cells are worth it only if they make the table fit.
    if (const auto comfortable = columns_; !wrap_to_fit(0)) {
      columns_ = comfortable;
    }
  }

  std::string text(bool has_colour) const {
    std::vector<Lines> cells;
    std::size_t height = 0;
    for (const TextColumn& column : columns_) {
      height = std::max(height, column.name.size());
    }
    for (const TextColumn& column : columns_) {
      Lines& lines = cells.emplace_back(height - column.name.size());
      lines.insert(lines.end(), column.name.begin(), column.name.end());
    }
    auto text = side_by_side(cells);
    std::size_t inset = 0;
    for (const auto& row : rows_) {
      if (is_heading(row)) {
        text += wrapped(row.front().text, std::string(indent_, ' '), std::string(indent_ + 4, ' '));
        inset = inset_below_heading;
      } else {
        text += side_by_side(lines_of(row, inset, has_colour));
      }
    }
    return text;
  }

 private:
  static constexpr std::size_t inset_below_heading = 2;

  bool is_heading(const std::vector<Cell>& row) const {
    return row.size() == 1 && columns_.size() > 1;
  }

  void measure(const std::vector<Cell>& row, std::size_t inset) {
    for (std::size_t index = 0; index < std::min(row.size(), columns_.size()); ++index) {
      TextColumn& column = columns_[index];
      const auto margin = index == 0 ? inset : 0;
      column.cell_width = std::max(column.cell_width, margin + width_of(row[index].text));
      if (margin + row[index].text.size() > column.longest_word) {
        for (const auto& word : split(row[index].text)) {
          column.longest_word = std::max(column.longest_word, margin + width_of(word));
        }
      }
    }
  }

  std::size_t excess_width() const {
    auto width = indent_;
    for (const TextColumn& column : columns_) {
      width += column.width() + gap_;
    }
    return std::max(width, screen_width + gap_) - (screen_width + gap_);
  }

  /// Narrows the widest columns first. Returns whether the table now fits.
  bool wrap_to_fit(std::size_t narrowest) {
    const auto slack_of = [&](const TextColumn& column) { return column.slack(narrowest); };
    while (excess_width() > 0) {
      TextColumn& widest = *std::ranges::max_element(columns_, {}, slack_of);
      if (slack_of(widest) == 0) {
        return false;
      }
      --widest.cell_width;
    }
    return true;
  }

  std::vector<Lines> lines_of(const std::vector<Cell>& row, std::size_t inset,
                              bool has_colour) const {
    std::vector<Lines> cells;
    for (std::size_t index = 0; index < std::min(row.size(), columns_.size()); ++index) {
      const std::string margin(index == 0 ? inset : 0, ' ');
      const auto text = margin + row[index].text;
      const auto width = columns_[index].width();
      cells.push_back(width_of(text) <= width ? Lines{text}
                                              : split(wrapped(text, margin, margin, width), "\n"));
      if (has_colour) {
        for (auto& line : cells.back()) {
          line = painted(line, colour_of(row[index].tone));
        }
      }
    }
    return cells;
  }

  std::string side_by_side(const std::vector<Lines>& cells) const {
    std::size_t height = 0;
    for (const Lines& lines : cells) {
      height = std::max(height, lines.size());
    }
    std::string text;
    for (std::size_t level = 0; level < height; ++level) {
      std::string line(indent_, ' ');
      for (std::size_t index = 0; index < cells.size(); ++index) {
        const auto& cell = level < cells[index].size() ? cells[index][level] : std::string();
        const auto spare = std::max(columns_[index].width(), width_of(cell)) - width_of(cell);
        std::size_t before = 0;
        if (columns_[index].alignment == '>') {
          before = spare;
        } else if (columns_[index].alignment == '^') {
          before = spare / 2;
        }
        line.append(before, ' ').append(cell).append(spare - before + gap_, ' ');
      }
      text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
    }
    return text;
  }

  std::span<const std::vector<Cell>> rows_;
  std::size_t indent_;
  std::size_t gap_ = 2;
  std::vector<TextColumn> columns_;
};

}  // namespace

std::string table_text(const Sheet& sheet, std::size_t indent, std::size_t most_rows,
                       bool has_colour) {
  TextTable table(sheet, indent, most_rows);
  table.fit_screen();
  return table.text(has_colour);
}

std::string unfitted_table_text(const Sheet& sheet) {
  return TextTable(sheet, 0, no_limit).text(false);
}

}  // namespace ulpscope
