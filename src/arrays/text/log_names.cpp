#include "src/arrays/text/log_names.h"

#include <cmath>

#include "src/arrays/text/log_labels.h"
#include "src/arrays/text/log_tokens.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope {
namespace {

bool only_parts_cells(std::string_view text) {
  return std::ranges::all_of(
      text, [](char byte) { return is_blank(byte) || byte == ',' || byte == ';' || byte == '|'; });
}

bool is_row_of_units(std::string_view line) {
  return std::ranges::all_of(split(line, " \t,;|#"), is_unit);
}

int bracket_step(char byte) {
  if (byte == '(' || byte == '[' || byte == '{') {
    return 1;
  }
  return byte == ')' || byte == ']' || byte == '}' ? -1 : 0;
}

/// How many brackets are opened after the last word.
int brackets_opened_in(std::string_view text) {
  int open = 0;
  for (const char byte : text) {
    open = is_wordy(byte) ? 0 : std::max(0, open + bracket_step(byte));
  }
  return open;
}

/// As in 12:30, 3/10 and 2024-01-02.
bool are_one_figure(std::string_view first, std::string_view gap, std::string_view second) {
  return (gap.empty() || gap == ":" || gap == "/") && first.find('.') == first.npos &&
         (second.find('.') == second.npos || (gap == ":" && second.find('.') == 2));
}

}  // namespace

void LogNamer::FirstColumn::add(double value) {
  step = value - std::exchange(last, value);
  ++rows;
}

bool LogNamer::FirstColumn::goes_on_with(double value) const {
  return rows > 1 ? std::abs(value - last - step) < 1e-3 * std::abs(step)
                  : value > last && value == std::floor(value) && last == std::floor(last);
}

bool LogNamer::Line::is_bare() const {
  return words == 0 && leading_run == numbers.size() && only_parts_cells(before(0)) &&
         text.find('|') == text.npos;
}

/// A header may have digits in its names, as in c_pe[1][2].
bool LogNamer::Line::may_be_header() const {
  std::size_t free_numbers = 0;
  for (std::size_t index = 0; index < numbers.size() && words > 0; ++index) {
    free_numbers += before(index).ends_with('[') ? 0 : 1;
  }
  return words > free_numbers && text.find('=') == text.npos;
}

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
      line_.first_value = token.number().value;
    }
    if (line_.leading_run == index && (index == 0 || only_parts_cells(line_.before(index)))) {
      ++line_.leading_run;
    }
  }
}

bool LogNamer::add_line(std::string_view line) {
  if (add_known_line(line)) {
    return true;
  }
  scan(line);
  if (line_.numbers.empty()) {
    note_words(line);
    return true;
  }
  const auto in_columns = numbers_in_columns();
  if (in_columns > 0) {
    name_by_columns(in_columns);
  }
  if (in_columns < line_.numbers.size()) {
    name_by_words(in_columns);
  }
  end_line(in_columns > 0, in_columns == 0 && line_.may_be_header() ? line : "",
           line_.after_numbers());
  return labels_.size() <= most_arrays;
}

void LogNamer::end_line(bool is_row, std::string_view header, std::string_view last_words) {
  header_ = header;
  header_follows_row_ = std::exchange(follows_row_, is_row);
  is_in_table_ &= is_row;
  last_words_ = last_words;
  last_words_follow_number_ = true;
}

bool LogNamer::add_known_line(std::string_view line) {
  const auto found = known_lines_.find(LineForm::start_of(line));
  if (found == known_lines_.end()) {
    return false;
  }
  const auto known = std::ranges::find_if(
      found->second, [&](const KnownLine& other) { return other.form.fits(line); });
  if (known == found->second.end()) {
    return false;
  }
  for (const Id id : known->ids) {
    give(id, false);
  }
  last_label_ = known->last_label;
  open_brackets_ = known->open_brackets;
  block_width_ = 0;
  end_line(false, known->may_be_header ? line : "", known->form.after_numbers());
  return true;
}

void LogNamer::remember_line() {
  constexpr std::size_t most_starts = 256;
  constexpr std::size_t most_forms_each = 8;
  if (decimal_mark_ != '.' || is_like_a_row() || known_lines_.size() == most_starts) {
    return;
  }
  const auto start = LineForm::start_of(line_.text);
  const auto found = known_lines_.find(start);
  if (found != known_lines_.end() && found->second.size() == most_forms_each) {
    return;
  }
  if (auto form = LineForm::of(line_.text, line_.numbers)) {
    known_lines_[std::string(start)].push_back(
        {std::move(*form), line_ids_, last_label_, open_brackets_, line_.may_be_header()});
  }
}

void LogNamer::note_words(std::string_view text) {
  block_width_ = 0;
  if (!trim(text).empty()) {
    open_brackets_ = 0;
  }
  is_in_table_ &= line_.words == 0 && !trim(text).empty();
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

bool LogNamer::try_header() {
  const auto count = line_.numbers.size();
  auto names = line_.words == 0 ? names_above(header_, line_.text, line_.numbers)
                                : std::vector<std::string>{};
  const bool is_aligned = !names.empty();
  if (!is_aligned) {
    names = names_of_columns(header_, count + line_.words, line_.words > 0);
  }
  // pandas gives its index no name.
  if (names.empty() && line_.words == 0 && line_.before(0).empty() && count > 2 &&
      header_.find_first_not_of(' ') > line_.numbers[0].size()) {
    names = names_of_columns(header_, count - 1, true);
    names.insert(names.begin(), names.empty() ? 0 : 1, "index");
  }
  if (names.empty()) {
    return false;
  }
  const auto own = std::span(names).subspan(line_.words_before, count);
  const bool has_gaps = trim(header_).find("  ") != std::string_view::npos ||
                        trim(header_).find('\t') != std::string_view::npos;
  // Words right between two rows that are alike are a remark, unless they are laid out as a header
  // or were one before.
  if (header_follows_row_ && count == columns_.size() && line_.words == words_in_row_ &&
      !is_aligned && (!has_gaps || first_column_.goes_on_with(line_.first_value)) &&
      !std::ranges::all_of(own, [&](const std::string& name) { return ids_.contains(name); })) {
    return false;
  }
  columns_.clear();
  for (const auto& name : own) {
    columns_.push_back(id_of(name));
  }
  words_in_row_ = line_.words;
  first_column_ = {};
  return true;
}

std::size_t LogNamer::numbers_in_columns() {
  if (is_like_a_row()) {
    is_in_table_ |= !header_.empty() && try_header();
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

void LogNamer::name_by_columns(std::size_t count) {
  const bool is_whole_row = line_.leading_run == columns_.size();
  is_in_table_ = is_in_table_ || (is_whole_row && first_column_.goes_on_with(line_.first_value));
  const bool is_sure = is_in_table_ && is_whole_row;
  if (is_sure) {
    first_column_.add(line_.first_value);
  }
  for (std::size_t index = 0; index < count; ++index) {
    give(is_sure ? columns_[index] : id_after(columns_[index]), is_sure);
  }
  last_label_ = columns_[count - 1];
  open_brackets_ = 0;
  block_width_ = 0;
}

void LogNamer::name_by_words(std::size_t first) {
  const auto& numbers = line_.numbers;
  line_ids_.clear();
  for (auto index = first; index < numbers.size(); ++index) {
    line_ids_.push_back(label_in(line_.before(index), index > 0));
  }
  const bool has_own_start = line_ids_.front() != no_label;
  Id id = no_label;
  if (has_own_start) {
    block_width_ = 0;
  } else {
    id = label_at_start(first);
  }
  for (auto index = first; index < numbers.size(); ++index) {
    const auto gap = line_.before(index);
    Id& own = line_ids_[index - first];
    if (own != no_label && is_label_doubtful(index)) {
      last_label_ = own;
      id = id_after(own);
      open_brackets_ = 0;
    } else if (own != no_label) {
      id = last_label_ = own;
      open_brackets_ = brackets_opened_in(gap);
    } else if (index > first && id == last_label_ && block_width_ == 0 && !stays_in_brackets(gap) &&
               !are_one_figure(numbers[index - 1], gap, numbers[index])) {
      id = id_after(id);
    }
    own = id;
    give(id, false);
  }
  if (!stays_in_brackets(line_.after_numbers()) ||
      std::ranges::any_of(line_.after_numbers(), is_wordy)) {
    open_brackets_ = 0;
  }
  if (has_own_start && first == 0) {
    remember_line();
  }
}

/// Whether the words before a number may be meant for another one.
bool LogNamer::is_label_doubtful(std::size_t index) const {
  const auto& numbers = line_.numbers;
  const auto gap = trim(line_.before(index));
  const auto rest = trim(line_.after_numbers());
  // Labels follow their numbers in "2 steps, 1.5 energy" and "2 steps 1.5 energy".
  if (index > 0 && !gap.empty() && is_wordy(gap[0]) &&
      (gap.ends_with(',') ||
       (line_.words_before == 0 && line_.words == numbers.size() && is_wordy(gap.back()) &&
        !rest.empty() && is_letter(rest[0]) && !is_unit(rest)))) {
    return true;
  }
  if (!may_list_labels(gap, index > 0)) {
    return false;
  }
  if (index + 1 == numbers.size()) {
    return rest == ",";
  }
  const auto next = line_.before(index + 1);
  const auto phrase = last_phrase(next, true);
  return !are_one_figure(numbers[index], next, numbers[index + 1]) &&
         (phrase.empty() || (is_unit(phrase) && next.find_first_of("=:") == next.npos));
}

/// A line may begin with numbers, such as its time, or go on with those of the line above.
LogNamer::Id LogNamer::label_at_start(std::size_t first) {
  const auto count = line_.numbers.size();
  if (std::exchange(block_width_, 0) == count && count > 1 && line_.is_bare()) {
    block_width_ = count;
    return last_label_;
  }
  if (stays_in_brackets(line_.before(first))) {
    return last_label_;
  }
  auto named = std::ranges::find_if(line_ids_, [](Id own) { return own != no_label; });
  if (named == line_ids_.end() && only_parts_cells(line_.before(0)) && line_.words > 0) {
    line_ids_.back() = label_in(line_.after_numbers(), false);
    named -= line_ids_.back() != no_label ? 1 : 0;
  }
  if (named != line_ids_.end()) {
    return named == line_ids_.begin() ? *named
                                      : id_of(std::string(before_label) + labels_[*named].name);
  }
  if (first == 0 && (!last_words_follow_number_ || !is_unit(trim(last_words_)))) {
    if (const Id above = label_in(last_words_, last_words_follow_number_); above != no_label) {
      if (may_list_labels(last_words_, last_words_follow_number_)) {
        last_label_ = above;
        return id_after(above);
      }
      open_brackets_ = brackets_opened_in(last_words_) + brackets_opened_in(line_.before(0));
      block_width_ = line_.is_bare() && open_brackets_ == 0 ? count : 0;
      return last_label_ = above;
    }
  }
  return last_label_ != no_label ? id_after(last_label_) : id_of("numbers");
}

/// Whether a number after the `gap` is within the label's brackets, or they hold its subscript.
bool LogNamer::stays_in_brackets(std::string_view gap) {
  for (std::size_t index = 0; index < gap.size() && open_brackets_ > 0; ++index) {
    if ((open_brackets_ += bracket_step(gap[index])) == 0) {
      const auto rest = gap.substr(index + 1);
      if (rest != "[" && !trim(rest).starts_with('=') && !rest.starts_with(':')) {
        return false;
      }
      open_brackets_ = brackets_opened_in(rest);
      return true;
    }
  }
  return open_brackets_ > 0;
}

LogNamer::Id LogNamer::id_after(Id label) {
  if (labels_[label].after == no_label) {
    const Id after = id_of(std::string(after_label) + labels_[label].name);
    labels_[label].after = after;
  }
  return labels_[label].after;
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
