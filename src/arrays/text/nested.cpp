#include <algorithm>
#include <charconv>
#include <set>

#include "src/arrays/text/fields.h"
#include "src/arrays/text/nested_values.h"
#include "src/arrays/text/text_cursor.h"
#include "src/arrays/text/text_readers.h"
#include "support/error.h"
#include "support/text.h"

// JSON, JSON lines, and what Python prints of lists, dictionaries and arrays. One grammar covers
// them. No JSON library would do: results need NaN, Infinity and each number as it was written.
namespace ulpscope {
namespace {

/// The text is something else.
struct NotNested {
  std::string message;
};

/// What Python writes around the values of an array or a number.
bool is_wrapper(std::string_view name) {
  constexpr std::array names{"tensor", "array", "Array", "matrix", "tf.Tensor", "OrderedDict"};
  return std::ranges::count(names, name) > 0 || name.starts_with("np.float") ||
         name.starts_with("np.int") || name.starts_with("np.uint");
}

std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, [](char byte) {
            return is_letter(byte) || is_digit(byte) || byte == '_' || byte == '.';
          })};
}

constexpr std::string_view parameter_title = "Parameter containing:";

bool may_open_array(std::string_view text) {
  return text.starts_with('[') || text.starts_with('{') || text.starts_with(parameter_title) ||
         is_wrapper(leading_name(text));
}

bool ends_a_value(std::string_view rest) {
  return rest.empty() || is_blank(rest[0]) || rest[0] == ',' || rest[0] == ']' || rest[0] == '}' ||
         rest[0] == ')';
}

class NestedParser {
 public:
  NestedParser(SharedStorage file, const ReadOptions& options, bool is_json)
      : cursor_(std::move(file)), values_(options.format), is_json_(is_json) {}

  void read(ArrayFile& into) {
    for (cursor_.skip_blanks(); !cursor_.ahead().empty(); cursor_.skip_blanks(), ++index_[0]) {
      if (cursor_.take(parameter_title)) {
        cursor_.skip_blanks();
      }
      if (!is_json_ && !may_open_array(cursor_.ahead())) {
        fail("a list");
      }
      value(0, 0);
    }
    if (index_[0] == 0) {
      fail("a value");
    }
    values_.finish(index_[0] == 1, into);
    into.printed_format = types_.size() == 1 && !has_bare_floats_ ? *types_.begin() : nullptr;
  }

  bool has_too_many_keys() const { return values_.has_too_many_keys(); }

 private:
  using Path = NestedValues::Path;

  std::string here() const {
    return fmt::format(":{}:{}", cursor_.place().line, cursor_.place().column);
  }

  [[noreturn]] void fail(std::string_view wanted) {
    const auto rest = cursor_.ahead().substr(0, 20);
    throw NotNested{
        rest.empty()
            ? fmt::format("{}: the JSON ends where {} belongs; it is truncated", here(), wanted)
            : fmt::format("{}: the JSON has '{}' where {} belongs", here(),
                          excerpt(rest.substr(0, rest.find('\n'))), wanted)};
  }

  void value(Path path, int depth) {
    const Place place = cursor_.place();
    const char first = cursor_.peek();
    if (depth > 64) {
      throw NotNested{here() + ": the JSON is nested deeper than the limit of 64"};
    }
    if (first == '[' || first == '(') {
      list(path, depth, first == '[' ? "]" : ")");
    } else if (first == '{') {
      object(path, depth);
    } else if (first == '"' || first == '\'') {
      add_string(path, place, string());
    } else if (!number(path, place)) {
      word(path, place, depth);
    }
  }

  void list(Path path, int depth, std::string_view close) {
    const Place place = cursor_.place();
    cursor_.pass(1);
    cursor_.skip_blanks();
    if (cursor_.take(close)) {
      values_.add_empty(path, index_, place);
      return;
    }
    // numpy's print parts values by blanks alone. A list with both may have decimal commas.
    std::optional<bool> has_commas = is_json_ ? std::optional(true) : std::nullopt;
    for (index_.push_back(0);; ++index_.back()) {
      value(path, depth + 1);
      cursor_.skip_blanks();
      const bool has_comma = cursor_.take(",");
      cursor_.skip_blanks();
      if (cursor_.take(close)) {
        break;
      }
      if (has_commas.value_or(has_comma) != has_comma) {
        fail(fmt::format("a comma or {}", close));
      }
      has_commas = has_comma;
    }
    index_.pop_back();
  }

  void object(Path path, int depth) {
    const Place place = cursor_.place();
    cursor_.pass(1);
    cursor_.skip_blanks();
    if (cursor_.take("}")) {
      values_.add_empty(path, index_, place);
      return;
    }
    // A comma may be left at the end by a line that --ignore took out.
    for (bool goes_on = true; !cursor_.take("}");) {
      if (!goes_on) {
        fail("a comma or }");
      }
      const Path inner = values_.below(path, key());
      cursor_.skip_blanks();
      if (has_too_many_keys() || !cursor_.take(":")) {
        fail("a colon");
      }
      cursor_.skip_blanks();
      value(inner, depth + 1);
      cursor_.skip_blanks();
      goes_on = cursor_.take(",");
      cursor_.skip_blanks();
    }
  }

  std::string_view key() {
    if (cursor_.peek() == '"' || cursor_.peek() == '\'') {
      return string();
    }
    if (!is_digit(cursor_.peek())) {
      fail("a key");
    }
    text_ = leading_name(cursor_.ahead());
    cursor_.pass(text_.size());
    return text_;
  }

  /// Valid until the next call.
  std::string_view string() {
    const char quote = cursor_.peek();
    text_.clear();
    cursor_.pass(1);
    for (char byte = cursor_.peek(); byte != quote; byte = cursor_.peek()) {
      if (byte == '\0' || byte == '\n' || text_.size() > 16 * mebibyte) {
        fail("the end of a string");
      }
      cursor_.pass(1);
      if (byte == '\\') {
        escape();
      } else {
        text_ += byte;
      }
    }
    cursor_.pass(1);
    return text_;
  }

  void escape() {
    if (cursor_.take("u")) {
      auto code = code_unit();
      if (code >> 10 == 0xd800 >> 10 && cursor_.take("\\u")) {
        code = 0x10000 + ((code & 0x3ff) << 10) + (code_unit() & 0x3ff);
      }
      append_utf8(text_, code);
    } else if (const auto kind = std::string_view("\"'\\/bfnrt").find(cursor_.peek());
               kind != std::string_view::npos) {
      text_ += "\"'\\/\b\f\n\r\t"[kind];
      cursor_.pass(1);
    } else {
      text_ += '\\';
    }
  }

  std::uint32_t code_unit() {
    const auto digits = cursor_.ahead().substr(0, 4);
    std::uint32_t code = 0;
    if (std::from_chars(digits.begin(), digits.end(), code, 16).ptr - digits.begin() != 4) {
      fail("a character's number");
    }
    cursor_.pass(4);
    return code;
  }

  /// Strict JSON has no NaN and no hex floats, so programs put them in quotes.
  void add_string(Path path, Place place, std::string_view text) {
    if (Number number; scan_number(text, '.', number) && number.text.size() == text.size() &&
                       !number.is_integer && number.is_in_range) {
      has_bare_floats_ = true;
      values_.add_number(path, index_, place, &number);
    } else {
      values_.add_string(path, index_, place, text);
    }
  }

  bool number(Path path, Place place) {
    const auto text = cursor_.ahead();
    Number real;
    if (!scan_number(text, '.', real)) {
      return false;
    }
    // The 05 of 0,05 follows a decimal comma.
    if (real.text.size() > 1 && real.text[0] == '0' && is_digit(real.text[1])) {
      return false;
    }
    has_bare_floats_ |= !real.is_integer && !is_in_wrapper_;
    const auto rest = text.substr(real.text.size());
    // numpy pads the real part, as in 1. +2.j.
    const auto next = rest.substr(std::min(rest.substr(0, 32).find_first_not_of(' '), rest.size()));
    if (Number imaginary; !is_json_ && !next.empty() && is_sign(next[0]) &&
                          scan_number(next, '.', imaginary) &&
                          next.substr(imaginary.text.size()).starts_with('j')) {
      values_.add_complex(path, index_, place, real, imaginary);
      cursor_.pass(static_cast<std::size_t>(imaginary.text.end() + 1 - text.begin()));
      return true;
    }
    if (!ends_a_value(rest)) {
      return false;
    }
    values_.add_number(path, index_, place, &real);
    cursor_.pass(real.text.size());
    return true;
  }

  void word(Path path, Place place, int depth) {
    const std::string name(leading_name(cursor_.ahead().substr(0, 32)));
    if (is_ellipsis(name) && (is_in_wrapper_ || values_.has_values())) {
      throw Error("{}: {}", here(), values_left_out);
    }
    if (is_wrapper(name) && cursor_.take(name + "(")) {
      wrapped(name, path, depth);
      return;
    }
    if (name == "null" || name == "None") {
      values_.add_number(path, index_, place, nullptr);
    } else if (name == "true" || name == "false") {
      values_.add_string(path, index_, place, name);
    } else if (name == "True" || name == "False") {
      // As in the binary files of numpy and PyTorch.
      Number bit;
      scan_number(name == "True" ? "1" : "0", '.', bit);
      values_.add_number(path, index_, place, &bit);
    } else {
      fail("a value");
    }
    cursor_.pass(name.size());
  }

  /// After the values come facts about the array that are no results, such as its device.
  void wrapped(const std::string& name, Path path, int depth) {
    constexpr std::array keywords{"dtype", "device", "grad_fn",  "requires_grad",
                                  "shape", "size",   "weak_type"};
    const bool was_in_wrapper = std::exchange(is_in_wrapper_, name != "OrderedDict");
    std::string type = name.starts_with("np.") ? name : "";
    cursor_.skip_blanks();
    value(path, depth + 1);
    for (cursor_.skip_blanks(); !cursor_.take(")");) {
      const bool has_comma = cursor_.take(",");
      cursor_.skip_blanks();
      const std::string keyword(leading_name(cursor_.ahead().substr(0, 32)));
      if (!has_comma || std::ranges::count(keywords, keyword) == 0 ||
          !cursor_.take(keyword + "=")) {
        fail("a closing parenthesis");
      }
      const auto rest = cursor_.ahead().substr(0, 256);
      const auto end = rest.find_first_of(",)\n", rest.starts_with('(') ? rest.find(')') + 1 : 0);
      if (end == rest.npos || rest.substr(0, end).find('\n') != rest.npos) {
        fail("a closing parenthesis");
      }
      type = keyword == "dtype" ? rest.substr(0, end) : type;
      cursor_.pass(end);
    }
    if (std::exchange(is_in_wrapper_, was_in_wrapper)) {
      note_type(type);
    }
  }

  /// PyTorch leaves out its default type, but a program may have changed that default.
  void note_type(std::string_view type) {
    static const std::map<std::string_view, const Format*> formats{
        {"float32", &f32}, {"complex64", &f32}, {"float16", &f16}, {"bfloat16", &bf16}};
    const auto found = formats.find(type.substr(type.find('.') + 1));
    types_.insert(found != formats.end() ? found->second : nullptr);
  }

  TextCursor cursor_;
  NestedValues values_;
  bool is_json_;
  Shape index_{0};
  std::string text_;
  bool is_in_wrapper_ = false;
  bool has_bare_floats_ = false;
  std::set<const Format*> types_;
};

bool first_line_may_open_array(const TextSource& source) {
  std::string first;
  for (std::size_t chunk = 0; chunk < source.chunks() && first.empty(); ++chunk) {
    source.for_each_line(chunk, [&](std::string_view line, std::uint64_t) {
      first = trim(line).substr(0, 32);
      return first.empty();
    });
  }
  return may_open_array(first);
}

/// A copy in which the ignored lines are blank.
SharedStorage without_ignored_lines(const TextSource& source) {
  const auto copy = Storage::temporary();
  for (std::size_t chunk = 0; chunk < source.chunks(); ++chunk) {
    throw_if_interrupted();
    std::string text;
    std::uint64_t ended = 0;
    const auto lines =
        source.for_each_line(chunk, [&](std::string_view line, std::uint64_t preceding) {
          text.append(preceding - std::exchange(ended, preceding), '\n').append(line);
          return true;
        });
    text.append(lines - ended, '\n');
    copy->write(copy->size(), text.size(), text.data());
  }
  return copy;
}

}  // namespace

bool read_nested(const SharedStorage& file, const TextSource& source, const ReadOptions& options,
                 bool is_json, ArrayFile& into) {
  // Ignored lines may take a bracket with them.
  const bool may_be_log = !is_json || !options.ignore.empty();
  if (!is_json && !options.ignore.empty() && !first_line_may_open_array(source)) {
    return false;
  }
  NestedParser parser(options.ignore.empty() ? file : without_ignored_lines(source), options,
                      is_json);
  try {
    parser.read(into);
  } catch (const NotNested& fault) {
    if (parser.has_too_many_keys()) {
      into.notes.push_back(
          fmt::format("with over {} keys, it is read as a log", with_commas(most_arrays)));
    } else if (!may_be_log) {
      throw Error("{}; if it is not meant to be JSON, give --as log", fault.message);
    }
    return false;
  }
  // A plain list takes the shape of what it is compared with, as a log's numbers do.
  if (Array& first = into.arrays.front();
      !into.has_names && first.shape.size() == 1 && !first.is_complex && !first.holds_strings) {
    first.has_shape = false;
  }
  return true;
}

}  // namespace ulpscope
