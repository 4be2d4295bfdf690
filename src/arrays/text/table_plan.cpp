#include "src/arrays/text/table_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "src/arrays/text/remarks.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Kind = Field::Kind;
using Column = TablePlan::Column;

struct Line {
  std::string text;
  LinePlace place;
  std::uint64_t number;
};

struct Sample {
  std::vector<Line> lines;               // Neither comments nor blank.
  std::map<std::size_t, Line> comments;  // The last one before a line, by that line's index.
};

Sample first_lines(const TextSource& source) {
  constexpr std::size_t most_lines = 500;
  Sample sample;
  std::size_t bytes = 0;
  std::uint64_t passed = 0;
  const auto wants_more = [&] {
    return sample.lines.size() < (bytes < mebibyte / 4 ? most_lines : 3);
  };
  for (std::size_t chunk = 0; chunk < source.chunks() && wants_more(); ++chunk) {
    passed += source.for_each_line(chunk, [&](std::string_view line, std::uint64_t preceding) {
      const LinePlace place{chunk, preceding};
      if (is_comment(line)) {
        sample.comments[sample.lines.size()] = {std::string(line.substr(line.find('#') + 1)), place,
                                                passed + preceding + 1};
      } else if (!is_empty_row(line, ' ')) {
        sample.lines.push_back({std::string(line), place, passed + preceding + 1});
        bytes += line.size();
      }
      return wants_more();
    });
  }
  return sample;
}

/// What a line holds when it is split one way.
struct Census {
  std::size_t fields = 0;
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t gaps = 0;    // Fields that stand in for a number.
  std::size_t digits = 0;  // And letters, within numbers.

  Census(std::string_view line, Dialect dialect) {
    Field field;
    for (Fields rest(line, dialect); rest.next(field); ++fields) {
      // A rule of asterisks is wider than any field.
      const bool is_gap =
          field.kind == Kind::missing || (field.kind == Kind::asterisks && field.text.size() < 27);
      numbers += field.kind == Kind::number ? 1 : 0;
      gaps += is_gap ? 1 : 0;
      words += field.kind >= Kind::asterisks && !is_gap ? 1 : 0;
      digits += field.kind == Kind::number
                    ? std::ranges::count_if(
                          field.text, [](char byte) { return is_digit(byte) || is_letter(byte); })
                    : 0;
    }
  }
};

/// Tabs that touch, or open a line, merely align the columns, unless all lines have equally many
/// and some have fewer values.
bool tabs_only_align(const Sample& sample) {
  bool has_bare_tabs = false;
  std::set<std::size_t> widths;
  std::set<std::size_t> filled;
  for (const Line& line : sample.lines) {
    if (line.text.find('\t') != line.text.npos) {
      has_bare_tabs |= line.text.find("\t\t") != line.text.npos || line.text.starts_with('\t');
      const Census census(line.text, {'\t', '.'});
      widths.insert(census.fields);
      filled.insert(census.numbers + census.words + census.gaps);
    }
  }
  return has_bare_tabs && (widths.size() > 1 || filled.size() == 1);
}

/// The way of splitting that makes numbers of the most digits; the more usual wins a tie.
Dialect choose_dialect(const Sample& sample, char decimal_mark, bool must_be_table) {
  std::vector<Dialect> candidates{{',', '.'}, {';', '.'}, {';', ','}, {'\t', '.'}, {'\t', ','},
                                  {'|', '.'}, {'|', ','}, {' ', '.'}, {' ', ','},  {',', ','}};
  if (!must_be_table) {
    // A lone column has no separator.
    const bool is_aligned = tabs_only_align(sample);
    std::erase_if(candidates, [&](Dialect dialect) {
      return dialect.separator != ' ' &&
             ((dialect.separator == '\t' && is_aligned) ||
              sample.lines.back().text.find(dialect.separator) == std::string::npos);
    });
  }
  std::erase_if(candidates, [&](Dialect dialect) {
    return decimal_mark != 0 && dialect.decimal_mark != decimal_mark;
  });
  Dialect best = candidates.front();
  std::size_t most = 0;
  for (const Dialect dialect : candidates) {
    std::size_t digits = 0;
    for (const auto& line : sample.lines) {
      const Census census(line.text, dialect);
      digits += dialect.separator != ' ' || census.words == 0 ? census.digits : 0;
    }
    if (digits > most) {
      most = digits;
      best = dialect;
    }
  }
  return best;
}

/// 0,25 may be two whole numbers or one with a decimal comma. It is the former unless the file has
/// something that a list of pairs would not.
void refuse_unclear_pairs(std::span<const Line> rows, bool has_two_names, bool has_title) {
  const Line* example = nullptr;
  bool is_suspect = has_title;
  for (const auto& row : rows) {
    const Census whole(row.text, {';', ','});
    if (whole.numbers != 1 || whole.fields != 1 || row.text.find('"') != row.text.npos) {
      return;
    }
    const auto comma = row.text.find(',');
    const auto decimals =
        comma == row.text.npos ? "" : trim(std::string_view(row.text).substr(comma + 1));
    example = example == nullptr && !decimals.empty() ? &row : example;
    is_suspect |= decimals.empty() || decimals.size() > 4 ||
                  (decimals.size() > 1 && decimals[0] == '0') ||
                  !std::ranges::all_of(decimals, is_digit) || trim(row.text).starts_with("-0,");
  }
  if (example != nullptr && is_suspect && !has_two_names) {
    throw Error(
        ":{}: '{}' is ambiguous: one number or two? Give --decimal comma or --decimal point",
        example->number, excerpt(example->text));
  }
}

/// A CSV file would have quotes around 1,234.5, but other text may be one column of such numbers.
void refuse_grouped_column(std::span<const Line> rows) {
  static const Pattern grouped(R"(^\s*-?[1-9]\d{0,2}(?:,\d{3})+\.\d+\s*$)");
  if (std::ranges::all_of(rows,
                          [](const Line& row) { return grouped.find(row.text).has_value(); })) {
    throw Error(
        ":{}: '{}' is ambiguous: give --decimal point if the comma parts two numbers, or "
        "save it without grouping the digits",
        rows.front().number, excerpt(rows.front().text));
  }
}

/// Where no semicolons vouch for decimal commas, 1,234 may be a thousand and more.
void refuse_unclear_groups(std::span<const Line> rows, Dialect dialect) {
  std::string example;
  for (const auto& row : rows) {
    Field field;
    for (Fields rest(row.text, dialect); rest.next(field);) {
      const auto text = field.text.substr(field.text.starts_with('-') ? 1 : 0);
      if (const auto comma = text.find(','); field.kind == Kind::number && comma != text.npos) {
        if (comma > 3 || text.size() != comma + 4 || text[0] == '0' || !is_digit(text[comma + 2])) {
          return;
        }
        example = example.empty() ? fmt::format(":{}: '{}'", row.number, field.text) : example;
      }
    }
  }
  if (!example.empty()) {
    throw Error("{} is ambiguous: give --decimal comma, or save it without grouping the digits",
                example);
  }
}

std::vector<Column> kinds_of_columns(std::span<const Line> rows, Dialect dialect,
                                     std::size_t width) {
  std::vector<Column> columns(width, Column::blank);
  for (const auto& row : rows) {
    Field field;
    Fields rest(row.text, dialect);
    for (std::size_t index = 0; index < width && rest.next(field); ++index) {
      if (field.kind == Kind::number ||
          (field.kind == Kind::asterisks && columns[index] == Column::blank) ||
          field.text.starts_with('#')) {
        columns[index] = Column::numbers;
      } else if (field.kind >= Kind::word && columns[index] == Column::blank) {
        columns[index] = Column::words;
      }
    }
  }
  return columns;
}

/// Empty unless the line names every column that has values. The first may be pandas' index.
std::vector<std::string> names_in(std::string_view line, Dialect dialect,
                                  const std::vector<Column>& columns) {
  std::vector<std::string> names;
  Field field;
  for (Fields rest(line, dialect); rest.next(field);) {
    if (field.kind == Kind::number ||
        (names.size() >= columns.size() && field.kind != Kind::empty)) {
      return {};
    }
    if (names.size() < columns.size()) {
      names.emplace_back(field.text);
    }
  }
  if (std::ranges::none_of(line, [](char byte) { return is_letter(byte) || (byte & 0x80) != 0; })) {
    return {};
  }
  names.resize(columns.size());
  for (std::size_t index = 1; index < names.size(); ++index) {
    if (names[index].empty() && columns[index] != Column::blank) {
      return {};
    }
  }
  return names;
}

/// Empty unless the line holds a unit, or nothing, for each of `width` columns.
std::vector<std::string> units_in(std::string_view line, Dialect dialect, std::size_t width) {
  std::vector<std::string> units;
  Field field;
  for (Fields rest(line, dialect); rest.next(field);) {
    if (!is_unit(field.text)) {
      return {};
    }
    units.emplace_back(field.text);
  }
  return units.size() == width && says_something(line) ? units : std::vector<std::string>{};
}

/// Also with marks around it, as in (1.5), 50% or Unicode's minus, and a fraction with a unit.
bool looks_like_number(std::string_view text, char decimal_mark) {
  const auto* start =
      std::ranges::find_if(text, [](char byte) { return is_digit(byte) || is_letter(byte); });
  Number number;
  return scan_number({start, text.end()}, decimal_mark, number) &&
         ((number.digits > 0 && !number.is_integer) ||
          std::none_of(number.text.end(), text.end(), is_letter));
}

/// Whether it has a number where the rows have their first, or more numbers than words.
bool may_be_row(const Line& line, const TablePlan& plan) {
  const auto first = std::ranges::find(plan.columns, Column::numbers) - plan.columns.begin();
  const auto text = without_dates(line.text);
  int surplus = 0;
  Field field;
  Fields rest(text, plan.dialect);
  for (std::ptrdiff_t index = 0; rest.next(field); ++index) {
    const bool is_number = looks_like_number(field.text, plan.dialect.decimal_mark);
    if (is_number && index == first) {
      return true;
    }
    surplus += static_cast<int>(is_number) - static_cast<int>(!is_number && !field.text.empty());
  }
  return surplus > 0;
}

/// Nothing above a header whose names have separators between them is a row.
std::string doubtful_row(std::span<const Line> heading, const TablePlan& plan) {
  for (const Line& line : heading) {
    if ((plan.dialect.separator == ' ' || line.place >= plan.header || plan.names_are_guessed) &&
        may_be_row(line, plan)) {
      return fmt::format(":{}: '{}' may be a title or a row", line.number, excerpt(line.text));
    }
  }
  return "";
}

/// Finds the header, the row of units and the title among the lines before the `first` row.
void plan_heading(const Sample& sample, std::size_t first, TablePlan& plan) {
  const auto take_as_header = [&](const Line& line) {
    auto names = names_in(line.text, plan.dialect, plan.columns);
    if (names.empty() || !says_something(line.text)) {
      return false;
    }
    plan.names = std::move(names);
    plan.header = line.place;
    return true;
  };
  for (auto index = first; index-- > 0 && !plan.header;) {
    const Line& line = sample.lines[index];
    if (auto units = units_in(line.text, plan.dialect, plan.columns.size());
        !units.empty() && index > 0 && take_as_header(sample.lines[index - 1])) {
      plan.units = std::move(units);
      plan.unit_row = line.place;
    } else {
      take_as_header(line);
    }
  }
  if (const auto comment = sample.comments.find(first);
      !plan.header && comment != sample.comments.end()) {
    plan.names_are_guessed = take_as_header(comment->second);
  }
  for (const Line& line : std::span(sample.lines).first(first)) {
    if (line.place != plan.header && line.place != plan.unit_row &&
        !is_empty_row(line.text, plan.dialect.separator)) {
      plan.title.push_back(line.text);
    }
  }
  plan.doubtful_row = doubtful_row(std::span(sample.lines).first(first), plan);
  plan.first_empty_row = plan.header.value_or(plan.title.empty() ? LinePlace{} : plan.first_row);
}

/// The value that most of `counts` have, and the largest of several such.
std::size_t commonest(const std::map<std::size_t, std::size_t>& counts) {
  return std::max_element(counts.rbegin(), counts.rend(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

/// Outside a CSV file, anything but plain rows under a short heading is more likely a log.
bool is_plain(const TablePlan& plan, std::span<const Line> rows) {
  constexpr std::size_t longest_title = 4;
  return plan.title.size() <= longest_title && std::ranges::all_of(rows, [&](const Line& row) {
           Field field;
           Fields rest(row.text, plan.dialect);
           for (std::size_t index = 0; rest.next(field); ++index) {
             const bool is_label = plan.dialect.separator != ' ' && index < plan.columns.size() &&
                                   plan.columns[index] == Column::words &&
                                   std::ranges::none_of(field.text, is_digit);
             if (field.kind >= Kind::word && !is_label) {
               return false;
             }
           }
           return true;
         });
}

}  // namespace

std::optional<TablePlan> plan_table(const TextSource& source, char decimal_mark,
                                    bool must_be_table) {
  const Sample sample = first_lines(source);
  if (sample.lines.empty()) {
    return std::nullopt;
  }
  TablePlan plan;
  const Dialect dialect = plan.dialect = choose_dialect(sample, decimal_mark, must_be_table);
  std::vector<Census> censuses;
  std::map<std::size_t, std::size_t> widths;
  std::vector<std::size_t> word_counts;
  for (const auto& line : sample.lines) {
    if (const auto& census = censuses.emplace_back(line.text, dialect); census.numbers > 0) {
      ++widths[census.fields];
      word_counts.push_back(census.words);
    }
  }
  if (widths.empty()) {
    return std::nullopt;
  }
  const std::size_t width = commonest(widths);
  std::ranges::sort(word_counts);
  const std::size_t usual_words = word_counts[(word_counts.size() - 1) / 2];
  const auto is_typical = [&](const Census& census) {
    return census.numbers + census.gaps > 0 &&
           (census.words == 0 || (census.words <= usual_words && census.fields == width));
  };
  auto first =
      static_cast<std::size_t>(std::ranges::find_if(censuses, is_typical) - censuses.begin());
  // A row with a garbled field is no title, unless it has the look of a padded one.
  while (first > 0 &&
         (first == censuses.size() ||
          (censuses[first - 1].numbers > 0 &&
           censuses[first - 1].numbers + censuses[first - 1].words + censuses[first - 1].gaps >=
               width &&
           censuses[first - 1].fields == width))) {
    --first;
  }
  const auto rows = std::span(sample.lines).subspan(first);
  plan.first_row = rows.front().place;
  plan.columns = kinds_of_columns(rows, dialect, width);
  plan_heading(sample, first, plan);
  if (first > 0 && sample.lines[first - 1].place != plan.header && must_be_table &&
      dialect.separator != ' ' && width > 1 && censuses[first - 1].words > width) {
    throw Error(":{}: has {} fields, and the header above it has {}", rows.front().number, width,
                censuses[first - 1].words);
  }
  // Only a margin without a name is truly blank; any other column just has no values yet.
  const auto is_used = [&](std::size_t index) {
    return plan.columns[index] != Column::blank ||
           (!plan.names.empty() && !plan.names[index].empty());
  };
  std::size_t left = 0;
  std::size_t right = width;
  for (; left < right && !is_used(left); ++left) {
  }
  for (; left < right && !is_used(right - 1); --right) {
  }
  std::replace(plan.columns.begin() + static_cast<std::ptrdiff_t>(left),
               plan.columns.begin() + static_cast<std::ptrdiff_t>(right), Column::blank,
               Column::numbers);
  if (left == right || (!must_be_table && !is_plain(plan, rows))) {
    return std::nullopt;
  }
  if (decimal_mark == 0 && dialect.separator == ',' && dialect.decimal_mark == '.') {
    refuse_unclear_pairs(rows, plan.names.size() == 2, !plan.title.empty());
    if (!must_be_table && plan.names.empty()) {
      refuse_grouped_column(rows);
    }
  } else if (decimal_mark == 0 && dialect.decimal_mark == ',' && dialect.separator != ';') {
    refuse_unclear_groups(rows, dialect);
  }
  return plan;
}

}  // namespace ulpscope
