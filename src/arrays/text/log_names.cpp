#include "src/arrays/text/log_names.h"

#include "src/arrays/text/log_tokens.h"
#include "src/arrays/text/pattern.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope {
namespace {

bool is_wordy(char byte) { return is_letter(byte) || is_digit(byte) || (byte & 0x80) != 0; }

bool only_parts_cells(std::string_view text) {
  return std::ranges::all_of(
      text, [](char byte) { return is_blank(byte) || byte == ',' || byte == ';' || byte == '|'; });
}

std::vector<std::string> matches_of(const Pattern& pattern, std::string_view text) {
  std::vector<std::string> all;
  for (std::size_t start = 0; const auto found = pattern.find(text, start);) {
    all.emplace_back(*found);
    start = static_cast<std::size_t>(found->end() - text.begin());
  }
  return all;
}

/// Empty unless the line has `count` names. With `needs_gaps`, more than a blank must part some.
std::vector<std::string> names_of_columns(std::string_view line, std::size_t count,
                                          bool needs_gaps) {
  static const Pattern phrase(R"([^\s,;|]++(?: [^\s,;|]++)*+)");
  static const Pattern word_with_unit(R"([^\s,;|]++(?: (?:\([^()]*+\)|\[[^][]*+\]))?)");
  line.remove_prefix(std::min(line.find_first_not_of("#%! \t"), line.size()));
  auto names = matches_of(phrase, line);
  if (needs_gaps && names.size() < 2) {
    return {};
  }
  if (names.size() != count) {
    names = matches_of(word_with_unit, line);
  }
  const auto is_name = [](const std::string& name) {
    Number number;
    return name.find('=') == name.npos && !name.ends_with(':') &&
           !(scan_number(name, '.', number) && number.text.size() == name.size());
  };
  return names.size() == count && std::ranges::all_of(names, is_name) ? names
                                                                      : std::vector<std::string>{};
}

/// The last few words, from the last clause. They leave out the unit of a number before them.
std::string last_phrase(std::string_view text, bool follows_number) {
  constexpr std::size_t most_words = 4;
  constexpr std::size_t longest = 80;
  text.remove_prefix(text.size() - std::min(text.size(), 4 * longest));
  std::vector<std::string_view> words;
  bool is_new_clause = false;
  bool starts_with_unit = false;
  for (LineTokens token(text, '.'); token.next();) {
    const auto word = token.text();
    if (!is_wordy(word[0]) && word.size() == 1) {
      is_new_clause |= std::string_view(",;|:=]").find(word[0]) != std::string_view::npos;
    } else if (!std::string_view(word.end(), text.end()).starts_with('(') ||
               (word != "tensor" && lower_case(word) != "array" && !word.starts_with("np."))) {
      if (std::exchange(is_new_clause, false) || std::exchange(starts_with_unit, false)) {
        words.clear();
      }
      starts_with_unit = std::exchange(follows_number, false) && is_unit(word);
      words.push_back(word);
    }
  }
  if (words.empty() || (starts_with_unit && trim(text).ends_with(','))) {
    return "";
  }
  std::string_view phrase(words[words.size() - std::min(words.size(), most_words)].begin(),
                          words.back().end());
  if (phrase.end() != text.end() && *phrase.end() == ')' && phrase.find('(') != phrase.npos) {
    phrase = {phrase.begin(), phrase.end() + 1};
  }
  return join(split(phrase.substr(0, longest)), " ");
}

bool is_row_of_units(std::string_view line) {
  return std::ranges::all_of(split(line, " \t,;|#"), is_unit);
}

}  // namespace

std::string_view LogNamer::Line::before(std::size_t number) const {
  return {number == 0 ? text.begin() : numbers[number - 1].end(), numbers[number].begin()};
}

std::string_view LogNamer::Line::after_numbers() const {
  return {numbers.back().end(), text.end()};
}

void LogNamer::scan(std::string_view text) {
  line_.text = text;
  line_.numbers.clear();
  line_.words = line_.words_before = line_.leading_run = 0;
  for (LineTokens token(text, decimal_mark_); token.next();) {
    if (token.kind() == LineTokens::Kind::word) {
      line_.words += is_wordy(token.text()[0]) ? 1 : 0;
      continue;
    }
    const auto index = line_.numbers.size();
    line_.numbers.push_back(token.text());
    if (index == 0) {
      line_.words_before = line_.words;
    }
    if (line_.leading_run == index && (index == 0 || only_parts_cells(line_.before(index)))) {
      ++line_.leading_run;
    }
  }
}

bool LogNamer::add_line(std::string_view line) {
  scan(line);
  if (line_.numbers.empty()) {
    note_words(line);
    return true;
  }
  const auto in_columns = numbers_in_columns();
  for (std::size_t index = 0; index < in_columns; ++index) {
    give(columns_[index], true);
  }
  if (in_columns < line_.numbers.size()) {
    name_by_words(in_columns);
  }
  // A header may have digits in its names, as in c_pe[1].
  header_ = in_columns == 0 && line_.words > line_.numbers.size() ? line : "";
  header_follows_row_ = std::exchange(follows_row_, in_columns > 0);
  last_words_ = line_.after_numbers();
  last_words_follow_number_ = true;
  return labels_.size() <= most_arrays;
}

void LogNamer::note_words(std::string_view text) {
  if (line_.words == 0) {
    follows_row_ = false;
    return;
  }
  if (!header_.empty() && text.size() < 1024 && is_row_of_units(text)) {
    return;
  }
  header_ = last_words_ = text;
  last_words_follow_number_ = false;
  header_follows_row_ = std::exchange(follows_row_, false);
}

bool LogNamer::is_like_a_row() const {
  const auto count = line_.numbers.size();
  return count > 1 && line_.leading_run == count && line_.words <= count &&
         (line_.words > 0 ||
          (only_parts_cells(line_.before(0)) && only_parts_cells(line_.after_numbers())));
}

void LogNamer::try_header() {
  const auto count = line_.numbers.size();
  auto names = names_of_columns(header_, count + line_.words, line_.words > 0);
  // pandas gives its index no name.
  if (names.empty() && line_.words == 0 && line_.before(0).empty() && count > 2 &&
      header_.find_first_not_of(' ') > line_.numbers[0].size()) {
    names = names_of_columns(header_, count - 1, true);
    names.insert(names.begin(), names.empty() ? 0 : 1, "index");
  }
  if (names.empty()) {
    return;
  }
  const auto own = std::span(names).subspan(line_.words_before, count);
  // Words right between two rows that are alike are a remark, unless they were a header before.
  if (header_follows_row_ && count == columns_.size() && line_.words == words_in_row_ &&
      !std::ranges::all_of(own, [&](const std::string& name) { return ids_.contains(name); })) {
    return;
  }
  columns_.clear();
  for (const auto& name : own) {
    columns_.push_back(id_of(name));
  }
  words_in_row_ = line_.words;
}

std::size_t LogNamer::numbers_in_columns() {
  if (is_like_a_row()) {
    if (!header_.empty()) {
      try_header();
    }
    // Words that end in a colon announce something else, unless they break into the rows.
    const auto words = trim(last_words_);
    if (!follows_row_ && !header_follows_row_ && (words.ends_with(':') || words.ends_with('=')) &&
        !last_words_follow_number_) {
      columns_.clear();
    }
    if (line_.numbers.size() == columns_.size() && line_.words == words_in_row_ &&
        (line_.words_before == 0 || follows_row_ || !header_.empty())) {
      return columns_.size();
    }
  }
  // A row that is cut short, or has a remark at its end.
  return follows_row_ && only_parts_cells(line_.before(0))
             ? std::min(line_.leading_run, columns_.size())
             : 0;
}

void LogNamer::name_by_words(std::size_t first) {
  line_ids_.clear();
  for (auto index = first; index < line_.numbers.size(); ++index) {
    line_ids_.push_back(label_in(line_.before(index), index > 0));
  }
  // A line may begin with numbers, such as its time, or go on with those of the line above.
  Id id = line_ids_.front();
  if (const auto named = std::ranges::find_if(line_ids_, [](Id own) { return own != no_label; });
      id == no_label && named != line_ids_.end()) {
    id = id_of("before " + labels_[*named].name);
  }
  if (id == no_label && only_parts_cells(line_.before(0)) && line_.words > 0) {
    id = label_in(line_.after_numbers(), false);
  }
  if (id == no_label && (!last_words_follow_number_ || !is_unit(trim(last_words_)))) {
    id = label_in(last_words_, last_words_follow_number_);
  }
  if (id == no_label) {
    id = last_id_ != no_label ? last_id_ : id_of("numbers");
  }
  for (const Id own : line_ids_) {
    id = own != no_label ? own : id;
    give(id, false);
  }
}

LogNamer::Id LogNamer::label_in(std::string_view words, bool follows_number) {
  if (std::ranges::none_of(words, is_wordy)) {
    return no_label;
  }
  Ids& known = known_words_[follows_number ? 1 : 0];
  if (const auto found = known.find(words); found != known.end()) {
    return found->second;
  }
  const auto name = last_phrase(words, follows_number);
  const Id id = name.empty() ? no_label : id_of(name);
  if (known.size() < most_arrays && words.size() < 256) {
    known.emplace(words, id);
  }
  return id;
}

LogNamer::Id LogNamer::id_of(const std::string& name) {
  if (const auto found = ids_.find(name); found != ids_.end()) {
    return found->second;
  }
  if (labels_.size() > most_arrays) {
    return 0;
  }
  labels_.push_back({name, spool_->add_list()});
  return ids_[name] = static_cast<Id>(labels_.size() - 1);
}

void LogNamer::give(Id id, bool is_column) {
  Label& label = labels_[id];
  ++label.count;
  label.is_only_a_column &= is_column;
  spool_->append(0, &id, sizeof id);
  spool_->append(label.positions, &count_, sizeof count_);
  ++count_;
  last_id_ = id;
}

LogNames LogNamer::finish() && {
  return [labels = std::move(labels_), spool = std::move(spool_)](const Array& numbers) {
    constexpr std::uint64_t block = 16384;
    const auto sorted = std::make_shared<Spool>();
    const auto size = numbers.format->storage_bytes();
    std::vector<Array> arrays;
    for (const Label& label : labels) {
      const auto position = std::bind_front(&Spool::item<std::uint64_t>, spool, label.positions);
      Array array = numbers;
      array.name = label.name;
      array.shape = {label.count};
      array.has_scale = label.is_only_a_column;
      array.open = spool_reader(sorted, sorted->add_list(), size);
      array.place_of = [position, place_of = numbers.place_of](std::uint64_t index) {
        return place_of(position(index));
      };
      array.is_count = [position, is_count = numbers.is_count](std::uint64_t index) {
        return is_count(position(index));
      };
      if (label.count > 0) {
        arrays.push_back(std::move(array));
      }
    }
    const Reader read = numbers.open();
    std::vector<Id> ids(block);
    std::vector<std::byte> values(block * size);
    for (std::uint64_t first = 0; first < numbers.values(); first += block) {
      throw_if_interrupted();
      const auto count = std::min(block, numbers.values() - first);
      read(first, count, values.data());
      spool->read(0, first * sizeof(Id), count * sizeof(Id),
                  reinterpret_cast<std::byte*>(ids.data()));
      for (std::size_t index = 0; index < count; ++index) {
        sorted->append(ids[index], &values[index * size], size);
      }
    }
    return arrays;
  };
}

}  // namespace ulpscope
