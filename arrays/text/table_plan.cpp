#include "arrays/text/table_plan.h"

#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Kind = Field::Kind;
using Column = TablePlan::Column;

struct Line {
  std::string text;
  std::size_t chunk;
  std::uint64_t preceding;
  std::uint64_t number;
};

struct Sample {
  std::vector<Line> lines;                      // Neither comments nor blank.
  std::map<std::size_t, std::string> comments;  // The last one before a line, by that line's index.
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
      if (is_comment(line)) {
        sample.comments[sample.lines.size()] = line.substr(line.find('#') + 1, mebibyte);
      } else if (!is_empty_row(line, ' ')) {
        sample.lines.push_back({std::string(line), chunk, preceding, passed + preceding + 1});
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

/// The way of splitting that makes numbers of the most digits; the more usual wins a tie.
Dialect choose_dialect(const Sample& sample, char decimal_mark, bool must_be_table) {
  std::vector<Dialect> candidates{{',', '.'}, {';', '.'}, {';', ','}, {'\t', '.'}, {'\t', ','},
                                  {'|', '.'}, {'|', ','}, {' ', '.'}, {' ', ','},  {',', ','}};
  if (!must_be_table) {
    // Tabs may merely align the columns, and a lone column has no separator.
    const bool has_bare_tabs = std::ranges::any_of(sample.lines, [](const Line& line) {
      return line.text.find("\t\t") != line.text.npos || line.text.starts_with('\t');
    });
    std::erase_if(candidates, [&](Dialect dialect) {
      return dialect.separator != ' ' &&
             ((dialect.separator == '\t' && has_bare_tabs) ||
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
  plan.first_chunk = rows.front().chunk;
  plan.preceding = rows.front().preceding;
  plan.columns = kinds_of_columns(rows, dialect, width);
  for (auto index = first; index-- > 0;) {
    const auto& line = sample.lines[index];
    if (plan.names.empty() && !(plan.names = names_in(line.text, dialect, plan.columns)).empty()) {
      continue;
    }
    if (index + 1 == first && must_be_table && dialect.separator != ' ' && width > 1 &&
        censuses[index].words > width) {
      throw Error(":{}: has {} fields, and the header above it has {}", rows.front().number, width,
                  censuses[index].words);
    }
    if (!is_empty_row(line.text, dialect.separator)) {
      plan.title.push_back(line.text);
    }
  }
  if (const auto comment = sample.comments.find(first);
      plan.names.empty() && comment != sample.comments.end()) {
    plan.names = names_in(comment->second, dialect, plan.columns);
    plan.names_are_guessed = !plan.names.empty();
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
  } else if (decimal_mark == 0 && dialect.decimal_mark == ',' && dialect.separator != ';') {
    refuse_unclear_groups(rows, dialect);
  }
  return plan;
}

}  // namespace ulpscope
