#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "src/arrays/text/omissions.h"
#include "src/arrays/text/remarks.h"
#include "src/arrays/text/text_readers.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Kind = Field::Kind;
using Column = TablePlan::Column;

/// The kinds of lines that are no rows. The header is also part of the heading.
enum class Remark : std::uint8_t { title, header, comment, none };

/// What is learnt of each array while its cells are parsed.
struct Findings {
  std::vector<Printing> printings;
  std::vector<Flaws> unreadable;
  std::vector<std::uint8_t> has_floats;  // For each column: not all is written as whole numbers.
  Flaws irregular{};
  Flaws empty_rows{};
  Flaws omissions{};
  std::uint64_t missing = 0;
  std::uint64_t dates = 0;

  Findings(std::size_t arrays, std::size_t columns)
      : printings(arrays), unreadable(arrays), has_floats(columns) {}

  void merge(const Findings& other) {
    for (std::size_t index = 0; index < printings.size(); ++index) {
      printings[index].merge(other.printings[index]);
      unreadable[index].merge(other.unreadable[index]);
    }
    std::ranges::transform(has_floats, other.has_floats, has_floats.begin(), std::bit_or{});
    irregular.merge(other.irregular);
    irregular.count = 0;
    empty_rows.merge(other.empty_rows);
    omissions.merge(other.omissions);
    missing += other.missing;
    dates += other.dates;
  }
};

class Table {
 public:
  Table(const TablePlan& plan, bool must_be_table, bool keeps_empty_rows)
      : plan_(plan),
        must_be_table_(must_be_table),
        keeps_empty_rows_(keeps_empty_rows),
        margin_(static_cast<std::size_t>(
            std::ranges::find_if(plan.columns,
                                 [](Column column) { return column != Column::blank; }) -
            plan.columns.begin())),
        width_(plan.columns.size() -
               static_cast<std::size_t>(std::ranges::count(plan.columns, Column::blank))),
        is_matrix_(plan.names.empty() && std::ranges::count(plan.columns, Column::words) == 0) {}

  std::size_t width() const { return width_; }
  std::size_t margin() const { return margin_; }
  bool is_matrix() const { return is_matrix_; }

  bool is_row_with_values(std::string_view line, LinePlace place) const {
    return place >= plan_.first_row &&
           ((!line.empty() && (is_digit(line[0]) || line[0] == '-')) ||
            (!is_empty_row(line, plan_.dialect.separator) && !is_comment(line)));
  }

  /// An empty field for each column, which is how pandas writes a row of NaNs.
  bool is_row_of_gaps(std::string_view line, LinePlace place) const {
    const char separator = plan_.dialect.separator;
    if (!keeps_empty_rows_ || place < plan_.first_empty_row ||
        (line.find('"') == line.npos && (separator == ' ' || line.find(separator) == line.npos))) {
      return false;
    }
    std::size_t count = 0;
    Field field;
    for (Fields rest(line, plan_.dialect); rest.next(field); ++count) {
      if (field.kind != Kind::empty) {
        return false;
      }
    }
    return count >= margin_ + width_;
  }

  /// A spreadsheet saves an empty cell of a lone column so, but it may also mean nothing.
  bool may_be_gap(std::string_view line, LinePlace place) const {
    return must_be_table_ && plan_.columns.size() == 1 &&
           place > plan_.header.value_or(plan_.first_row) && trim(line).empty();
  }

  Remark kind_of_remark(std::string_view line, LinePlace place) const {
    if (is_row_with_values(line, place) || place == plan_.unit_row || !says_something(line)) {
      return Remark::none;
    }
    if (place == plan_.header) {
      return Remark::header;
    }
    return place < plan_.header.value_or(plan_.first_row) ? Remark::title : Remark::comment;
  }

  /// Returns what makes the line no row of this table, if anything.
  std::string parse_row(std::string_view line, std::size_t chunk, std::uint64_t preceding,
                        Cells& cells, Findings& found) const {
    Field field;
    std::size_t index = 0;
    for (Fields rest(line, plan_.dialect); rest.next(field); ++index) {
      const Column column = index < plan_.columns.size() ? plan_.columns[index] : Column::blank;
      const std::size_t array = is_matrix_ ? 0 : index - margin_;
      if (column == Column::numbers && field.kind == Kind::number &&
          cells.add(field.number, found.printings[array])) {
        if (!field.number.is_integer && field.number.last_place != INT_MAX) {
          found.has_floats[index - margin_] = 1;
        }
        continue;
      }
      if (field.kind == Kind::unclosed_quote) {
        return "a quote is not closed on its line; cells may not span lines";
      }
      if (column == Column::blank) {
        if (field.kind != Kind::empty) {
          return fmt::format("field {} holds '{}', outside the table's {} columns", index + 1,
                             excerpt(field.text), width_);
        }
      } else if (column == Column::words) {
        cells.add_bits(string_hash(field.text));
        if (is_ellipsis(field.text) && is_between_numbers(index) && !found.omissions.first) {
          found.omissions.first = {chunk, preceding, index + 1, std::string(values_left_out)};
        }
      } else if ((field.kind == Kind::empty || field.kind == Kind::missing) &&
                 !cells.format().is_integer()) {
        cells.add_nan();
        ++found.missing;
      } else if (field.kind == Kind::word && !must_be_table_) {
        return "a word stands among the numbers";
      } else {
        if (field.kind != Kind::number) {
          cells.add_nan();
        }
        if (Flaws& flaws = found.unreadable[array]; flaws.count++ == 0) {
          flaws.first = {chunk, preceding, index + 1,
                         unreadable_field(field.text, field.kind == Kind::number, cells.format())};
        }
      }
    }
    if (index < margin_ + width_) {
      return fmt::format(
          "has {} of the table's {} fields; the file is truncated, or the line needs --ignore",
          index, margin_ + width_);
    }
    return {};
  }

  Place place_of(const ParsedText& text, std::uint64_t row, std::uint64_t column) const {
    // The places are kept from a chunk's first line that is no row.
    const auto [chunk, rows_before] = text.find(row);
    const auto kept = text.kept_place(row);
    return {kept ? kept->line : text.line_number(chunk, rows_before), margin_ + column + 1};
  }

 private:
  bool is_between_numbers(std::size_t index) const {
    return index > 0 && index + 1 < plan_.columns.size() &&
           plan_.columns[index - 1] == Column::numbers &&
           plan_.columns[index + 1] == Column::numbers;
  }

  TablePlan plan_;
  bool must_be_table_;
  bool keeps_empty_rows_;
  std::size_t margin_;
  std::size_t width_;
  bool is_matrix_;
};

Array matrix_of(const std::shared_ptr<const Table>& table,
                const std::shared_ptr<const ParsedText>& text) {
  const std::uint64_t width = table->width();
  return {.name = "",
          .format = &text->format(),
          .shape = {text->items(), width},
          .open = [=]() -> Reader { return std::bind_front(&ParsedText::read_rows, text, width); },
          .place_of =
              [=](std::uint64_t position) {
                return table->place_of(*text, position / width, position % width);
              }};
}

Array column_of(const std::shared_ptr<const Table>& table,
                const std::shared_ptr<const ParsedText>& text, std::size_t index,
                bool holds_strings) {
  const Format* format = holds_strings ? &u64 : &text->format();
  return {.name = fmt::format("column {}", index + 1),
          .format = format,
          .shape = {text->items()},
          .holds_strings = holds_strings,
          .open = [=]() -> Reader {
            return std::bind_front(&ParsedText::read_column, text, index, format->storage_bytes());
          },
          .place_of = [=](std::uint64_t row) { return table->place_of(*text, row, index); }};
}

/// What a chunk has besides its rows.
struct OtherLines {
  std::array<TextDigest, static_cast<std::size_t>(Remark::none)> digests;  // By kind of remark.
  std::vector<std::uint64_t> gaps;  // How many of the chunk's rows precede each.
  std::uint64_t rows = 0;
};

void note_remark(std::string_view line, LinePlace place, Findings& found) {
  without_dates(line, &found.dates);
  if (tells_of_more_rows(line) && !found.omissions.first) {
    found.omissions.first = {place.chunk, place.preceding, 0, std::string(values_left_out)};
  }
}

/// Those after the last row move no value.
std::vector<std::uint64_t> rows_after_gaps(const std::vector<OtherLines>& chunks) {
  std::vector<std::uint64_t> rows;
  std::uint64_t passed = 0;
  for (const OtherLines& chunk : chunks) {
    for (const auto before : chunk.gaps) {
      rows.push_back(passed + before);
    }
    passed += chunk.rows;
  }
  std::erase(rows, passed);
  return rows;
}

/// For an array that holds these columns. Null if none is all whole numbers.
std::function<bool(std::uint64_t)> counts_among(std::span<const std::uint8_t> has_floats) {
  if (std::ranges::count(has_floats, 0) == 0) {
    return nullptr;
  }
  return [own = std::vector(has_floats.begin(), has_floats.end())](std::uint64_t position) {
    return own[position % own.size()] == 0;
  };
}

ParsedText::Chunk parse_chunk(const Table& table, const TextSource& source, std::size_t index,
                              Cells& cells, Findings& found, OtherLines& others) {
  ParsedText::Chunk chunk;
  chunk.lines = source.for_each_line(index, [&](std::string_view line, std::uint64_t preceding) {
    if (const LinePlace place{index, preceding}; !table.is_row_with_values(line, place)) {
      if (const auto kind = table.kind_of_remark(line, place); kind != Remark::none) {
        others.digests[static_cast<std::size_t>(kind)].add(hash64(line));
        note_remark(line, place, found);
      } else if (table.may_be_gap(line, place)) {
        others.gaps.push_back(chunk.items);
      }
      if (!table.is_row_of_gaps(line, place)) {
        return true;
      }
      if (!found.empty_rows.first) {
        found.empty_rows.first = {
            index, preceding, 0,
            R"(a row of empty fields counts as missing values, and --ignore '^[\s,;|"]*$' sets )"
            "such rows aside"};
      }
    }
    if (auto fault = table.parse_row(line, index, preceding, cells, found); !fault.empty()) {
      found.irregular.first = {index, preceding, 0, std::move(fault)};
      chunk.is_last = true;
    }
    if (preceding != chunk.items++) {
      chunk.last_places.push_back({static_cast<std::uint32_t>(preceding), 0});
    }
    return !chunk.is_last;
  });
  others.rows = chunk.items;
  return chunk;
}

/// The remarks of the kinds from `first` to `last`.
Remarks remarks_of(const std::shared_ptr<const Table>& table, const TextSource& source,
                   char decimal_mark, const std::vector<OtherLines>& chunks, Remark first,
                   Remark last) {
  TextDigest whole;
  for (const OtherLines& chunk : chunks) {
    for (auto kind = static_cast<std::size_t>(first); kind <= static_cast<std::size_t>(last);
         ++kind) {
      whole.append(chunk.digests[kind]);
    }
  }
  if (whole.is_empty()) {
    return {};
  }
  const auto view = source.edited([=](std::string_view line, LinePlace place) {
    const Remark kind = table->kind_of_remark(line, place);
    return kind >= first && kind <= last ? as_plain_remark(line, decimal_mark) : "";
  });
  return {whole.value, [view](const Format* format) {
            ArrayFile log;
            read_log(view, {.format = format, .tabs_are_blanks = true}, log);
            return log;
          }};
}

}  // namespace

std::string read_table(const TextSource& source, const TablePlan& plan, const ReadOptions& options,
                       bool must_be_table, ArrayFile& into) {
  const auto table = std::make_shared<const Table>(plan, must_be_table, options.keeps_empty_rows);
  const std::size_t count = table->is_matrix() ? 1 : table->width();
  if (count > most_arrays) {
    return fmt::format("has more named columns than the limit of {}", with_commas(most_arrays));
  }
  Findings all(count, table->width());
  std::vector<OtherLines> others(source.chunks());
  std::mutex merging;
  const auto text =
      std::make_shared<const ParsedText>(source, options, [&](std::size_t index, Cells& cells) {
        Findings found(count, table->width());
        auto chunk = parse_chunk(*table, source, index, cells, found, others[index]);
        if (count > 1) {
          cells.transpose(count);
        }
        const std::lock_guard lock(merging);
        all.merge(found);
        return chunk;
      });
  if (all.irregular.first) {
    return text->describe(all.irregular);
  }
  std::set<std::string> taken;
  for (std::size_t index = 0; index < count; ++index) {
    const auto field = table->margin() + index;
    Array array = table->is_matrix()
                      ? matrix_of(table, text)
                      : column_of(table, text, index, plan.columns[field] == Column::words);
    if (!plan.names.empty() && !plan.names[field].empty()) {
      const auto& name = plan.names[field];
      array.name = taken.insert(name).second ? name : fmt::format("{} ({})", name, array.name);
    }
    array.printing = all.printings[index];
    array.is_count = counts_among(std::span(all.has_floats).subspan(index, table->width() / count));
    array.defect = text->describe(all.unreadable[index]);
    if (!plan.units.empty()) {
      into.attributes.push_back({array.name, "units", plan.units[field]});
    }
    into.arrays.push_back(std::move(array));
  }
  into.container = Container::table;
  into.has_names = !plan.names.empty();
  into.names_are_guessed = plan.names_are_guessed;
  if (all.missing > 0) {
    into.notes.push_back(
        fmt::format("empty and NA fields are read as NaN ({})", with_commas(all.missing)));
  }
  into.names_are_certain =
      into.has_names && !plan.names_are_guessed && count > 1 && plan.dialect.separator != ' ';
  const auto remarks =
      std::bind_front(remarks_of, table, source,
                      plan.dialect.decimal_mark == ',' ? ',' : options.decimal_mark, others);
  into.title = remarks(Remark::title, Remark::title);
  into.heading = remarks(Remark::title, Remark::header);
  into.comments = remarks(Remark::comment, Remark::comment);
  into.empty_rows = text->describe(all.empty_rows);
  into.doubtful_row = plan.doubtful_row;
  into.blank_lines = rows_after_gaps(others);
  into.dates = all.dates;
  into.omission = text->describe(all.omissions);
  return {};
}

}  // namespace ulpscope
