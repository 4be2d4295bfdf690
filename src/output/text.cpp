#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/output/bit_fields.h"
#include "src/output/colour.h"
#include "src/output/layout.h"
#include "src/output/narrowing.h"
#include "src/output/text_table.h"

namespace ulpscope {
namespace {

class TextWriter {
 public:
  explicit TextWriter(const View& view) : detail_(view.detail), has_colour_(view.colour) {}

  const std::string& text() const { return text_; }

  /// A blank line will come before whatever is written next, unless that follows a title.
  void leave_gap() { wants_gap_ = true; }

  /// The verdict is not indented where it wraps, and is the only prose in colour.
  void write_verdict(const Statement& statement) {
    if (shows(statement.shown)) {
      write(paint(paint(wrapped(statement.text, "", ""), colour_of(statement.tone)), emphasis));
      write_evidence(statement);
    }
  }

  void operator()(const Statement& statement) {
    if (shows(statement.shown)) {
      write_sentence(statement.text, statement.tone == Tone::quiet ? colour_of(Tone::quiet) : "");
      write_evidence(statement);
    }
  }

  void operator()(const Card& card) {
    under_title(card.title, [&] {
      Sheet values{"", "ccc<"};
      for (const BitRow& row : card.rows) {
        values.rows.push_back({row.label, row.bits, spelt(row).value, row.remark});
      }
      write(table_text(values, indent_));
      for (const auto& sentence : card.sentences) {
        write_sentence(sentence);
      }
      write_command(card.command, card.title.empty() ? indent_ + step : indent_);
      for (const auto& line : card.code) {
        write(margin(step) + line + "\n");
      }
    });
  }

  void operator()(const Sheet& sheet) {
    if (sheet.rows.empty()) {
      return;
    }
    if (!sheet.page_columns.empty()) {
      Sheet narrower = sheet;
      for (; !narrower.page_columns.empty(); narrower.page_columns.pop_back()) {
        narrower.drop_column(narrower.page_columns.back());
      }
      (*this)(narrower);
      return;
    }
    under_title(sheet.title, [&] {
      auto table = table_text(sheet, indent_, limit(sheet.most_rows), has_colour_);
      if (!sheet.short_header.empty()) {
        move_title_into_corner(table);
      }
      write(table);
      write_remainder(sheet.rows.size(), sheet.most_rows);
      if (!sheet.note.empty()) {
        write(paint(wrapped(sheet.note, margin(), margin()), colour_of(Tone::quiet)));
      }
    });
    leave_gap();
  }

  void operator()(const FactList& list) {
    if (list.facts.empty()) {
      return;
    }
    std::size_t width = 0;
    for (const Fact& fact : list.facts) {
      width = std::max(width, width_of(fact.label) + step);
    }
    under_title(list.title, [&] {
      for (const auto& [label, text, command] : list.facts) {
        const auto lead = margin() + label + std::string(width - width_of(label), ' ');
        if (!label.empty() || !text.empty()) {
          const bool is_verbatim = list.is_code && width_of(lead + text) <= screen_width;
          write(is_verbatim ? lead + text + "\n" : wrapped(text, lead, margin(width)));
        }
        write_command(command, indent_ + width);
      }
    });
    leave_gap();
  }

  void operator()(const Listing& listing) {
    const auto file_name = listing.file.substr(listing.file.rfind('/') + 1);
    for (const SourceLine& line : listing.lines) {
      write_source(fmt::format("{}{}:{}  ", margin(), file_name, line.number), line);
      indent_ += step;
      std::ranges::for_each(line.notes, std::ref(*this));
      indent_ -= step;
    }
  }

  void operator()(const Plot& /*plot*/) {}

  void operator()(const Section& section) {
    if (shows(section.shown)) {
      under_title(section.is_titled_in_terminal ? section.title : "", [&] {
        if (section.make_blocks) {
          write_blocks(section.all_blocks(), section.most_blocks);
        } else {
          write_blocks(section.blocks, section.most_blocks);  // A long list is not copied.
        }
      });
    }
  }

 private:
  static constexpr std::size_t step = 2;

  bool shows(Shown shown) const {
    if (shown == Shown::open || shown == Shown::text_only) {
      return true;
    }
    return shown != Shown::page_only && detail_ != (shown == Shown::brief);
  }

  std::size_t limit(std::size_t most) const { return detail_ ? no_limit : most; }

  std::string margin(std::size_t further = 0) const {
    std::string spaces(indent_ + further, ' ');
    return spaces;
  }

  void write(const std::string& lines) {
    if (lines.empty()) {
      return;
    }
    if (wants_gap_ && text_.size() != end_of_title_) {
      text_ += "\n";
    }
    wants_gap_ = false;
    text_ += lines;
  }

  std::string paint(const std::string& lines, Colour colour) const {
    return has_colour_ ? painted(lines, colour) : lines;
  }

  void write_evidence(const Statement& statement) {
    const auto inset = statement.text.empty() ? 0 : step;
    indent_ += inset;
    write_blocks(statement.evidence, no_limit);
    if (statement.card) {
      write_command(statement.card->command, indent_);
    }
    indent_ -= inset;
  }

  void write_sentence(const std::string& sentence, Colour colour = "") {
    if (!sentence.empty()) {
      write(paint(wrapped(sentence, margin(), margin(step)), colour));
    }
  }

  void write_command(const std::string& command, std::size_t indent) {
    if (!command.empty()) {
      wants_gap_ = false;
      write(paint(std::string(indent, ' ') + "$ " + command + "\n", command_colour));
    }
  }

  void write_blocks(const std::vector<Block>& blocks, std::size_t most) {
    for (std::size_t index = 0; index < std::min(blocks.size(), limit(most)); ++index) {
      std::visit(*this, blocks[index]);
    }
    write_remainder(blocks.size(), most);
  }

  void write_remainder(std::size_t count, std::size_t most) {
    if (count > limit(most)) {
      write_sentence(
          fmt::format("... and {} more; --detail shows them", with_commas(count - most)));
    }
  }

  /// Saves a line, if a title was just written and the table's first line starts with room for it.
  void move_title_into_corner(std::string& table) {
    if (text_.empty() || text_.size() != end_of_title_) {
      return;
    }
    const auto start = text_.rfind('\n', text_.size() - 2) + 1;
    const auto title = text_.substr(start, text_.size() - 1 - start);
    if (table.find_first_not_of(' ') > width_of(title)) {
      table.replace(0, width_of(title), title);
      text_.resize(start);
      wants_gap_ = false;
    }
  }

  /// A long line is cut to the part around its column.
  void write_source(const std::string& label, const SourceLine& source) {
    constexpr std::size_t width = 72;
    constexpr std::size_t after_column = 16;
    auto line = source.text;
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    const auto column = std::min(source.column, line.size());
    const auto earliest = std::max(column + after_column, width) - width;
    const auto first = std::min(std::max(line.find_first_not_of(' '), earliest), line.size());
    write(label + line.substr(first, width) + "\n");
    if (column > first) {
      write(fmt::format("{:>{}}\n", "^", width_of(label) + column - first));
    }
  }

  /// Takes the title back if `write_contents` writes nothing.
  void under_title(const std::string& title, const std::function<void()>& write_contents) {
    if (title.empty()) {
      write_contents();
      return;
    }
    const auto size_before = text_.size();
    const auto title_before = end_of_title_;
    const bool wanted_gap = wants_gap_;
    leave_gap();
    write_sentence(title, emphasis);
    const auto end_of_title = text_.size();
    end_of_title_ = end_of_title;
    indent_ += step;
    write_contents();
    indent_ -= step;
    leave_gap();
    if (text_.size() == end_of_title) {
      text_.resize(size_before);
      end_of_title_ = title_before;
      wants_gap_ = wanted_gap;
    }
  }

  bool detail_;
  bool has_colour_;
  std::string text_;
  std::size_t indent_ = 0;
  std::size_t end_of_title_ = 0;
  bool wants_gap_ = false;
};

}  // namespace

std::string as_text(const Document& document, const View& view) {
  if (!view.topics.empty()) {
    return as_text(narrowed(document, view.topics), {true, {}, view.colour});
  }
  TextWriter writer(view);
  for (const Statement& statement : document.verdict) {
    writer.write_verdict(statement);
  }
  writer.leave_gap();
  for (const auto& line : document.scope) {
    writer(Statement{Tone::quiet, line});
  }
  writer.leave_gap();
  std::ranges::for_each(document.findings, std::ref(writer));
  for (const Section& section : document.sections) {
    writer.leave_gap();
    writer(section);
  }
  writer(Section{next_steps_title, document.next_steps});
  return writer.text();
}

}  // namespace ulpscope
