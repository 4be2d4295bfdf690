#include "src/commands/diff/doubtful_text.h"

#include "src/arrays/text/log_labels.h"
#include "src/arrays/text/log_tokens.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

bool is_mark(const Piece& piece) { return piece.name == nullptr && !is_wordy(piece.token.text[0]); }

bool is_one_of(const Piece& piece, std::string_view marks) {
  return piece.token.text.size() == 1 && marks.find(piece.token.text[0]) != marks.npos;
}

/// A number, or a word such as 12ms.
bool is_figure(const Piece& piece) {
  return piece.name != nullptr || is_digit(piece.token.text[0]);
}

bool touch(const Piece& left, const Piece& right) {
  return left.token.place.column + left.token.text.size() == right.token.place.column;
}

bool is_guessed(const NumberName& name) {
  return name.text.starts_with(after_label) || name.text.starts_with(before_label);
}

/// Letter case tells short symbols apart, such as t and T.
std::string folded(std::string_view word) {
  return word.size() > 2 ? lower_case(word) : std::string(word);
}

/// Long integers count as words, but have a value too.
bool has_value(const LogToken& token) {
  Number number;
  return token.is_number || (token.text.size() > 15 && scan_number(token.text, '.', number) &&
                             number.text.size() == token.text.size());
}

/// Not so what may join two parts of one value, as in 1.5E 03 or 1 to 2.
bool may_be_label(const std::string& word) {
  static const std::set<std::string> joints{"and", "exp",  "minus", "of", "or",
                                            "pm",  "plus", "times", "to"};
  return std::ranges::count_if(word, is_letter) > 1 && !joints.contains(word) && !is_unit(word);
}

}  // namespace

DoubtfulText::DoubtfulText(const LogWords& words, NumberNames names,
                           const std::set<std::string>& chosen_names, bool gives_words)
    : read_(words.read()), names_(std::move(names)), gives_words_(gives_words), ahead_(read_()) {
  for (const auto& name : chosen_names) {
    Phrase phrase;
    for (LineTokens token(name, '.'); token.next();) {
      if (token.kind() == LineTokens::Kind::number || is_wordy(token.text()[0])) {
        phrase.push_back(folded(token.text()));
      }
    }
    if (!phrase.empty()) {
      phrases_.emplace(phrase.front(), phrase);
    }
  }
}

std::optional<Piece> DoubtfulText::next() {
  while (given_ == found_.size()) {
    if (!read_line()) {
      return std::nullopt;
    }
    find_mentions();
    find_stamp();
    doubt_near_mentions();
    follow_tables();
    doubt_continuations();
    keep_what_counts();
  }
  return std::move(found_[given_++]);
}

bool DoubtfulText::read_line() {
  line_.clear();
  cells_ = 0;
  for (; ahead_ && (line_.empty() || ahead_->place.line == line_.back().token.place.line);
       ahead_ = read_()) {
    Piece piece{std::move(*ahead_), tokens_++};
    if (has_value(piece.token)) {
      piece.name = &names_.names[names_.index_of.at(numbers_++)];
    }
    if (!is_one_of(piece, ",;|#") &&
        (line_.empty() || is_one_of(line_.back(), ",;|#") || !touch(line_.back(), piece))) {
      ++cells_;
    }
    piece.cell = cells_;
    line_.push_back(std::move(piece));
  }
  return !line_.empty();
}

/// 0 unless the line has the phrase there, whatever the punctuation.
std::size_t DoubtfulText::end_of(const Phrase& phrase, std::size_t first) const {
  for (const auto& word : phrase) {
    while (first < line_.size() && is_mark(line_[first])) {
      ++first;
    }
    if (first == line_.size() || folded(line_[first++].token.text) != word) {
      return 0;
    }
  }
  return first;
}

void DoubtfulText::find_mentions() {
  mentions_.clear();
  for (std::size_t index = 0; index < line_.size(); ++index) {
    if (line_[index].name != nullptr || is_mark(line_[index])) {
      continue;
    }
    std::size_t end = 0;
    for (auto [at, last] = phrases_.equal_range(folded(line_[index].token.text)); at != last;
         ++at) {
      end = std::max(end, end_of(at->second, index));
    }
    if (end > 0) {
      mentions_.push_back({index, end});
      index = end - 1;
    }
  }
}

void DoubtfulText::find_stamp() {
  stamp_end_ = 0;
  const auto limit = mentions_.empty() ? line_.size() : mentions_.front().first;
  for (std::size_t index = 0; index + 2 < limit && !line_[index + 2].is_chosen(); ++index) {
    const auto piece = std::span(line_).subspan(index, 3);
    if (piece[0].is_chosen() || (stamp_end_ > 0 && index >= stamp_end_)) {
      return;
    }
    if (is_figure(piece[0]) && is_one_of(piece[1], stamp_end_ > 0 ? ":," : ":") &&
        is_figure(piece[2]) && touch(piece[0], piece[1]) && touch(piece[1], piece[2]) &&
        (stamp_end_ > 0 || piece[2].token.text.size() == 2)) {
      stamp_end_ = index + 3;
    }
  }
}

bool DoubtfulText::has_own_label(std::size_t index) const {
  bool is_assigned = false;
  for (; index > 0 && !is_figure(line_[index - 1]); --index) {
    const Piece& piece = line_[index - 1];
    is_assigned |= is_one_of(piece, "=:");
    if (!is_mark(piece) && (is_assigned || may_be_label(piece.token.text))) {
      return true;
    }
  }
  return false;
}

void DoubtfulText::doubt_near_mentions() {
  if (std::exchange(is_announced_, false)) {
    const auto rest = std::span(line_).subspan(stamp_end_);
    if (const auto first = std::ranges::find_if(rest, is_figure); first != rest.end()) {
      first->is_doubtful = true;
    }
  }
  if (mentions_.empty()) {
    return;
  }
  // Without a sign such as = after it, a name may follow its number.
  const auto first_end = mentions_.front().end;
  const bool may_trail = first_end == line_.size() || !is_one_of(line_[first_end], "=:");
  auto mention = mentions_.begin();
  bool awaits_number = false;
  bool covers_rest = false;  // As in "energy: min=1 max=2", where other words came first.
  for (auto index = stamp_end_; index < line_.size(); ++index) {
    Piece& piece = line_[index];
    if (mention != mentions_.end() && index == mention->first) {
      index = (mention++)->end - 1;
      awaits_number = true;
      covers_rest = false;
    } else if (is_figure(piece)) {
      const bool is_unlabelled = piece.name != nullptr && is_guessed(*piece.name);
      piece.is_doubtful |= awaits_number || covers_rest ||
                           (is_unlabelled && (may_trail || mention != mentions_.begin()));
      covers_rest &= !piece.is_chosen();
      awaits_number = false;
    } else if (!is_mark(piece)) {
      covers_rest |= awaits_number;
    }
  }
  is_announced_ = awaits_number && is_one_of(line_.back(), "=:");
}

void DoubtfulText::doubt_continuations() {
  bool goes_on = false;
  bool is_joined = false;  // More stands before the number than parts the cells of a row.
  for (std::size_t index = 0; index < line_.size(); ++index) {
    Piece& piece = line_[index];
    if (!is_figure(piece)) {
      is_joined |= !is_one_of(piece, ",;|");
      continue;
    }
    // In "loss: 1.5 - 3s/epoch", the dash parts two items.
    const bool is_item = piece.name == nullptr && piece.token.text.find('s') != std::string::npos;
    piece.is_doubtful |= goes_on && !is_item && !piece.is_chosen() &&
                         (is_joined || !mentions_.empty() || touch(line_[index - 1], piece)) &&
                         !has_own_label(index);
    goes_on = piece.is_chosen() || piece.is_doubtful;
    is_joined = false;
  }
}

void DoubtfulText::follow_tables() {
  std::size_t wordy_cells = 0;
  std::size_t last_cell = 0;
  for (const Piece& piece : line_) {
    if (!is_figure(piece) && !is_mark(piece) &&
        std::exchange(last_cell, piece.cell) != piece.cell) {
      ++wordy_cells;
    }
  }
  const auto figures = static_cast<std::size_t>(std::ranges::count_if(line_, is_figure));
  const bool assigns =
      std::ranges::any_of(line_, [](const Piece& piece) { return is_one_of(piece, "="); });
  if (!mentions_.empty()) {
    if (2 * wordy_cells > cells_ && !assigns && std::ranges::none_of(line_, &Piece::is_chosen)) {
      header_cells_ = cells_;
      chosen_cells_.clear();
      for (const Mention& mention : mentions_) {
        chosen_cells_.insert(line_[mention.first].cell);
      }
      other_header_.clear();
      has_rows_ = is_past_other_table_ = false;
    }
  } else if (header_cells_ > 0 && !assigns) {
    const bool is_mostly_numbers = 2 * wordy_cells < cells_ + (is_figure(line_[0]) ? 1 : 0);
    if (figures > 0 && is_mostly_numbers) {
      doubt_in_row();
    } else if (2 * wordy_cells > cells_) {
      other_header_.clear();
      for (const Piece& piece : line_) {
        other_header_ += piece.token.text;
      }
    }
  }
}

void DoubtfulText::doubt_in_row() {
  const bool fits = cells_ == header_cells_;
  const auto is_of_other_header = [&](const Piece& piece) {
    return piece.name == nullptr ||
           (!piece.is_chosen() &&
            other_header_.find(join(split(piece.name->text), "")) != std::string::npos);
  };
  // Words between a header and its first row may be a message.
  if ((has_rows_ || !fits) && !other_header_.empty() &&
      std::ranges::all_of(line_, is_of_other_header)) {
    is_past_other_table_ = true;
    return;
  }
  if (is_past_other_table_ && !fits) {
    return;
  }
  const bool is_understood = std::ranges::any_of(line_, [&](const Piece& piece) {
    return piece.is_chosen() && (fits || !is_guessed(*piece.name));
  });
  has_rows_ |= is_understood;
  for (std::size_t index = 0; index < line_.size(); ++index) {
    Piece& piece = line_[index];
    piece.is_doubtful |=
        is_figure(piece) &&
        ((fits && chosen_cells_.contains(piece.cell)) ||
         (!is_understood && index >= stamp_end_ && (has_rows_ || !has_own_label(index))));
  }
}

void DoubtfulText::keep_what_counts() {
  found_.clear();
  given_ = 0;
  for (Piece& piece : line_) {
    piece.is_doubtful &= piece.name == nullptr || !(piece.name->is_skipped || piece.is_chosen());
  }
  const bool words_count = gives_words_ && std::ranges::any_of(line_, [](const Piece& piece) {
                             return piece.is_chosen() || piece.is_doubtful;
                           });
  bool follows_other_number = false;
  for (std::size_t index = 0; index < line_.size(); ++index) {
    Piece& piece = line_[index];
    bool counts = piece.is_doubtful || (words_count && piece.is_chosen());
    if (!is_figure(piece)) {
      // The unit of a number that is left out goes with it.
      counts = words_count && index >= stamp_end_ &&
               !(follows_other_number && !is_mark(piece) && is_unit(piece.token.text));
    }
    follows_other_number = is_figure(piece) && !counts;
    if (counts) {
      found_.push_back(std::move(piece));
    }
  }
}

}  // namespace ulpscope::diff
