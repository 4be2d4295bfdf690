#include "src/program/source/points_table.h"

#include <algorithm>

#include "src/arrays/text/fields.h"
#include "src/arrays/text/remarks.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using IsInput = std::function<bool(const std::string&)>;

/// Stops when `visit` returns false.
void for_each_numbered_line(const TextSource& source,
                            const std::function<bool(std::string_view, std::uint64_t)>& visit) {
  std::uint64_t passed = 0;
  bool goes_on = true;
  for (std::size_t chunk = 0; chunk < source.chunks() && goes_on; ++chunk) {
    throw_if_interrupted();
    passed += source.for_each_line(chunk, [&](std::string_view line, std::uint64_t preceding) {
      goes_on = visit(line, passed + preceding + 1);
      return goes_on;
    });
  }
}

std::vector<std::string> fields_of(std::string_view line, char separator) {
  std::vector<std::string> texts;
  Field field;
  for (Fields rest(line, {separator}); rest.next(field);) {
    texts.emplace_back(field.text);
  }
  return texts;
}

/// Without the comment that may follow the last of `width` fields.
std::vector<std::string> fields_of_row(std::string_view line, char separator, std::size_t width) {
  for (auto mark = line.find('#'); mark != line.npos;) {
    if (auto fields = fields_of(line.substr(0, mark), separator);
        fields.size() == width && !fields.back().empty()) {
      return fields;
    }
    // A label may hold one too, so the last is tried as well.
    mark = mark == line.rfind('#') ? line.npos : line.rfind('#');
  }
  return fields_of(line, separator);
}

struct PointsHeader {
  std::uint64_t line = 0;
  char separator = ',';
  std::vector<std::string> headings{};
  std::vector<std::size_t> inputs{};  // Their places among the headings.
  bool is_comment = false;

  /// A title or a comment may mention inputs too, but fewer, or among more words.
  auto rank() const { return std::tuple(inputs.size(), !is_comment, -std::ssize(headings)); }
};

/// Its line is 0 if no line names an input.
PointsHeader find_header(const TextSource& source, const IsInput& is_input) {
  constexpr std::uint64_t most_lines = 500;
  PointsHeader best;
  std::uint64_t seen = 0;
  for_each_numbered_line(source, [&](std::string_view line, std::uint64_t number) {
    const bool is_remark = is_comment(line);
    const auto text = is_remark ? line.substr(line.find('#') + 1) : line;
    for (const char separator : {',', ';', '|', '\t', ' '}) {
      PointsHeader header{number, separator, fields_of(text, separator), {}, is_remark};
      if (best.line > 0 && !is_remark && separator == best.separator &&
          header.headings.size() == best.headings.size() &&
          read_value(header.headings[best.inputs.front()])) {
        return false;  // The rows have begun.
      }
      for (std::size_t index = 0; index < header.headings.size(); ++index) {
        if (is_input(header.headings[index])) {
          header.inputs.push_back(index);
        }
      }
      if (!header.inputs.empty() && header.rank() > best.rank()) {
        best = std::move(header);
      }
    }
    seen += is_remark ? 0 : 1;
    return seen < most_lines;
  });
  return best;
}

/// 1,234 may be a thousand and more.
bool may_be_grouped(std::string_view text) {
  text.remove_prefix(is_sign(text[0]) ? 1 : 0);
  const auto comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.size() == comma + 4 && text[0] != '0' &&
         std::ranges::all_of(text.substr(comma + 1), is_digit);
}

/// Reads values as users type them, and as programs and spreadsheets write them.
class PointValues {
 public:
  explicit PointValues(char separator) : has_decimal_commas_(separator == ';') {}

  TypedValue read(const std::string& heading, const std::string& text, std::uint64_t line) {
    if (text.empty()) {
      throw Error("{} has no value", excerpt(heading));
    }
    const bool has_comma = text.find(',') != text.npos;
    auto value = read_value(text);
    if (Number number;
        !value && scan_number(text, has_comma ? ',' : '.', number) && number.text == text) {
      value = TypedValue{text, exact_value(number)};
    }
    if (!value) {
      throw Error("{} is '{}', which is not a number", excerpt(heading), excerpt(text));
    }
    has_points_ |= text.find('.') != text.npos;
    has_commas_ |= has_comma;
    if (has_points_ && has_commas_) {
      throw Error("'{}' has another decimal mark than earlier values; digits may not be grouped",
                  excerpt(text));
    }
    if (has_comma && !may_be_grouped(text)) {
      has_decimal_commas_ = true;
    } else if (has_comma && doubt_.empty()) {
      doubt_ = fmt::format(":{}: '{}'", line, text);
    }
    return std::move(*value);
  }

  void refuse_unclear_commas() const {
    if (!doubt_.empty() && !has_decimal_commas_) {
      throw Error("{} is ambiguous: save it with a decimal point, and without grouping the digits",
                  doubt_);
    }
  }

 private:
  bool has_decimal_commas_;
  bool has_commas_ = false;
  bool has_points_ = false;
  std::string doubt_;
};

bool is_passed_over(std::string_view line) {
  const bool is_rule =
      !says_something(line) && (line.find("--") != line.npos || line.find("==") != line.npos);
  return std::ranges::all_of(line, is_blank) || is_comment(line) || is_rule;
}

std::vector<std::string> row_under(const PointsHeader& header, std::string_view line) {
  if (is_empty_row(line, header.separator)) {
    throw Error("the row has only empty fields; give its values, or remove it");
  }
  const auto width = header.headings.size();
  auto fields = fields_of_row(line, header.separator, width);
  // Tabs may merely align the columns.
  if (header.separator == '\t' && fields.size() != width) {
    fields = fields_of_row(line, ' ', width);
  }
  while (fields.size() > width && fields.back().empty()) {
    fields.pop_back();
  }
  // A separator may end the header and not the rows.
  while (fields.size() < width && header.headings[fields.size()].empty()) {
    fields.emplace_back();
  }
  if (fields.size() != width) {
    throw Error("there are {} values under {} names", fields.size(), width);
  }
  return fields;
}

}  // namespace

void for_each_point(
    const TextSource& source, const IsInput& is_input,
    const std::function<void(const std::vector<PointCell>&, std::uint64_t)>& visit) {
  const PointsHeader header = find_header(source, is_input);
  PointValues values(header.separator);
  for_each_numbered_line(source, [&](std::string_view line, std::uint64_t number) {
    if (number > header.line && header.line > 0 && !is_passed_over(line)) {
      try {
        const auto fields = row_under(header, line);
        std::vector<PointCell> cells;
        for (const auto index : header.inputs) {
          const auto& heading = header.headings[index];
          cells.push_back({heading, values.read(heading, fields[index], number)});
        }
        visit(cells, number);
      } catch (const Error& error) {
        throw Error(":{}: {}", number, error.what());
      }
    }
    return header.line > 0;
  });
  values.refuse_unclear_commas();
}

}  // namespace ulpscope
