#include <array>

#include "src/arrays/text/log_names.h"
#include "src/arrays/text/omissions.h"
#include "src/arrays/text/remarks.h"
#include "src/arrays/text/text_readers.h"
#include "support/context.h"
#include "support/hash.h"
#include "support/text.h"

// Text with numbers anywhere among words.
namespace ulpscope {
namespace {

using TokenKind = LineTokens::Kind;

/// As in a table, the dates and clock times in comments are left out. So is what PyTorch prints
/// about a tensor's device and gradient.
template <class Visit>
std::uint64_t for_each_log_line(const TextSource& source, std::size_t chunk, const Visit& visit,
                                std::uint64_t* dates = nullptr) {
  return source.for_each_line(chunk, [&](std::string_view line, std::uint64_t preceding) {
    if (is_comment(line)) {
      return visit(without_dates(line, dates), preceding);
    }
    return may_describe_tensor(line) ? visit(without_tensor_facts(line), preceding)
                                     : visit(line, preceding);
  });
}

/// Checksums and counters beyond 2^53 must match as words, since their values may not tell them
/// apart.
bool counts_as_word(const LineTokens& token) {
  return token.kind() == TokenKind::word ||
         (token.kind() == TokenKind::number && token.number().is_long_integer());
}

/// The same for every number.
std::uint64_t hash_of(const LineTokens& token) {
  if (!counts_as_word(token)) {
    return 256;
  }
  const auto text = token.text();
  return text.size() == 1 ? static_cast<unsigned char>(text[0]) : hash64(text);
}

/// The digits around a comma that may be a decimal mark or group them, as in 0,05, 1,234.5 and
/// 1.234,5. Empty if the comma can only part two numbers, as in 1,0.5 and 1.5,2.
std::string_view digits_joined_at(std::string_view line, std::size_t comma) {
  const auto* start = line.begin() + comma;
  while (start != line.begin() && is_digit(start[-1])) {
    --start;
  }
  const std::string_view before(start, line.begin() + comma);
  const std::string_view after(before.end() + 1,
                               std::find_if_not(before.end() + 1, line.end(), is_digit));
  const bool follows_point = start != line.begin() && start[-1] == '.';
  const bool precedes_point = after.end() != line.end() && *after.end() == '.' &&
                              after.end() + 1 != line.end() && is_digit(after.end()[1]);
  if (before.empty() || after.empty() ||
      (follows_point && (precedes_point || before.size() != 3)) ||
      (precedes_point && (before.size() > 3 || after.size() != 3))) {
    return {};
  }
  while (start != line.begin() && start + 24 > before.begin() &&
         (is_digit(start[-1]) || start[-1] == '.' || start[-1] == '-')) {
    --start;
  }
  Number rest;
  scan_number({after.begin(), line.end()}, '.', rest);
  return {start, std::max(rest.text.end(), after.end())};
}

/// What the options leave open. Two logs that agree there are the same in either reading.
struct Doubts {
  bool of_commas;
  bool of_tabs;

  bool may_be_at(const LineTokens& token) const {
    return token.kind() == TokenKind::word ? of_commas && token.text()[0] == ','
                                           : of_tabs && token.empty_cells() > 0;
  }

  std::string at(const LineTokens& token) const {
    if (!may_be_at(token)) {
      return "";
    }
    if (token.kind() != TokenKind::word) {
      return std::string(token.empty_cells(), '\t');
    }
    return std::string(digits_joined_at(token.line(), token.position()));
  }
};

Place place_of(const ParsedText& text, char decimal_mark, std::uint64_t position) {
  if (const auto kept = text.kept_place(position)) {
    return *kept;
  }
  const auto chunk = text.find(position).first;
  auto before = text.find(position).second;
  std::uint64_t column = 0;
  const auto passed =
      for_each_log_line(text.source(), chunk, [&](std::string_view line, std::uint64_t) {
        for (LineTokens token(line, decimal_mark); column == 0 && token.next();) {
          if (token.kind() != TokenKind::word && before-- == 0) {
            column = token.position() + 1;
          }
        }
        return column == 0;
      });
  return {text.line_number(chunk, passed), column};
}

/// Holds the lines of one chunk at a time.
class TokenStream {
 public:
  TokenStream(std::shared_ptr<const ParsedText> text, char decimal_mark, Doubts doubts)
      : text_(std::move(text)),
        decimal_mark_(decimal_mark),
        doubts_(doubts),
        token_("", decimal_mark) {}

  std::optional<LogToken> next() {
    while (!token_.next()) {
      if (line_ < lines_.size()) {
        number_ = lines_[line_].first;
        token_ = {lines_[line_++].second, decimal_mark_};
      } else if (chunk_ < text_->source().chunks()) {
        refill();
      } else {
        return std::nullopt;
      }
    }
    return LogToken{std::string(token_.text()),
                    !counts_as_word(token_),
                    {number_, token_.position() + 1},
                    doubts_.at(token_)};
  }

 private:
  void refill() {
    throw_if_interrupted();
    token_ = {"", decimal_mark_};
    lines_.clear();
    line_ = 0;
    for_each_log_line(text_->source(), chunk_, [&](std::string_view line, std::uint64_t preceding) {
      lines_.emplace_back(text_->line_number(chunk_, preceding), line);
      return true;
    });
    ++chunk_;
  }

  std::shared_ptr<const ParsedText> text_;
  char decimal_mark_;
  Doubts doubts_;
  std::size_t chunk_ = 0;
  std::vector<std::pair<std::uint64_t, std::string>> lines_;  // With their numbers.
  std::size_t line_ = 0;
  std::uint64_t number_ = 0;
  LineTokens token_;
};

/// What is learnt of a chunk besides its values.
struct LogFindings {
  TextDigest digest;
  Printing printing;
  Flaws unreadable;
  Flaws omissions;
  OmissionWatch watch;
  std::vector<bool> counts;  // For each value, whether it is written as a whole number.
  std::uint64_t dates = 0;
  bool has_words = false;
  bool has_lone_asterisks = false;

  void add_doubt(const std::string& doubt) {
    if (!doubt.empty()) {
      digest.add(hash64(doubt));
    }
  }

  void watch_for_omission(const LineTokens& token, LinePlace place) {
    if (watch.sees_omission(token) && !omissions.first) {
      omissions.first = {place.chunk, place.preceding, 0, std::string(values_left_out)};
    }
  }

  void add_value(const LineTokens& token, LinePlace place, Cells& cells) {
    const bool is_number = token.kind() == TokenKind::number;
    counts.push_back(is_number && token.number().is_integer);
    if (is_number && cells.add(token.number(), printing)) {
      return;
    }
    if (!is_number) {
      cells.add_nan();
    }
    if (unreadable.count++ == 0) {
      unreadable.first = {place.chunk, place.preceding, token.position() + 1,
                          unreadable_field(token.text(), is_number, cells.format())};
    }
  }
};

ParsedText::Chunk parse_log_chunk(const TextSource& source, std::size_t index, char decimal_mark,
                                  Doubts doubts, Cells& cells, LogFindings& found) {
  constexpr std::size_t long_line = 4096;
  ParsedText::Chunk chunk;
  bool keeps_places = false;
  chunk.lines = for_each_log_line(
      source, index,
      [&](std::string_view line, std::uint64_t preceding) {
        keeps_places |= line.size() > long_line;
        for (LineTokens token(line, decimal_mark); token.next();) {
          found.digest.add(hash_of(token));
          if (doubts.may_be_at(token)) {
            found.add_doubt(doubts.at(token));
          }
          found.watch_for_omission(token, {index, preceding});
          if (token.kind() == TokenKind::word) {
            found.has_words = true;
            found.has_lone_asterisks |= token.text().starts_with("***") && token.is_alone();
            continue;
          }
          found.add_value(token, {index, preceding}, cells);
          if (keeps_places) {
            chunk.last_places.push_back({static_cast<std::uint32_t>(preceding),
                                         static_cast<std::uint32_t>(token.position() + 1)});
          }
        }
        return true;
      },
      &found.dates);
  chunk.items = cells.size();
  return chunk;
}

/// Lets the watch of one chunk see the start of the next.
void watch_across_border(const TextSource& source, std::size_t next, char decimal_mark,
                         LogFindings& found) {
  int tokens_left = 64;
  for_each_log_line(source, next, [&](std::string_view line, std::uint64_t preceding) {
    for (LineTokens token(line, decimal_mark); tokens_left > 0 && token.next(); --tokens_left) {
      found.watch_for_omission(token, {next, preceding});
    }
    return tokens_left > 0;
  });
}

/// The width of the narrowest number in a line of bare numbers, and else 0.
std::size_t narrowest_number(std::string_view line, char decimal_mark) {
  std::size_t width = SIZE_MAX;
  for (LineTokens token(line, decimal_mark); token.next();) {
    width = std::min(width, token.kind() == TokenKind::number ? token.text().size() : 0);
  }
  return width == SIZE_MAX ? 0 : width;
}

/// Whether the middle line is asterisks that may stand for numbers. They do not if they frame a
/// title, or are wider than any field, or narrower than the fields above.
bool is_lost_line(const std::array<std::string, 5>& lines, char decimal_mark) {
  constexpr std::size_t wider_than_a_field = 27;
  const auto run = trim(lines[2]);
  if (run.size() < 3 || run.find_first_not_of('*') != run.npos) {
    return false;
  }
  const auto ends_with_it = [&](const std::string& line) {
    return line.find_last_not_of(' ') == lines[2].rfind('*');
  };
  const auto is_framed = [&](const std::string& line, const std::string& beyond) {
    const auto title = trim(line);
    return ends_with_it(line) && title.size() == run.size() &&
           ((title.starts_with("* ") && title.ends_with(" *")) ||
            (trim(beyond) == run && std::ranges::count_if(title, is_letter) > 3));
  };
  const auto above = narrowest_number(lines[1], decimal_mark);
  if (run.size() >= wider_than_a_field) {
    return above > 0 && ends_with_it(lines[1]);  // A whole row of fields that touch.
  }
  return above <= run.size() && !is_framed(lines[1], lines[0]) && !is_framed(lines[3], lines[4]);
}

Flaws lost_lines(const ParsedText& text, const std::vector<LogFindings>& chunks,
                 char decimal_mark) {
  Flaws flaws;
  std::array<std::string, 5> lines;
  std::array<LinePlace, 5> places;
  const auto push = [&](std::string_view line, LinePlace place) {
    std::ranges::rotate(lines, lines.begin() + 1);
    std::ranges::rotate(places, places.begin() + 1);
    lines.back() = line;
    places.back() = place;
    if (is_lost_line(lines, decimal_mark) && flaws.count++ == 0) {
      flaws.first = {places[2].chunk, places[2].preceding, lines[2].find('*') + 1,
                     unreadable_field(trim(lines[2]), false, text.format())};
    }
  };
  const auto has_some = [&](std::size_t index) {
    return index < chunks.size() && chunks[index].has_lone_asterisks;
  };
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    if (has_some(index - 1) || has_some(index) || has_some(index + 1)) {
      throw_if_interrupted();
      text.source().for_each_line(index, [&](std::string_view line, std::uint64_t preceding) {
        push(line, {index, preceding});
        return true;
      });
    }
  }
  push("", {});
  push("", {});
  return flaws;
}

LogNames names_of_numbers(const TextSource& source, char decimal_mark, Progress* progress) {
  LogNamer namer(decimal_mark);
  bool has_room = true;
  if (progress != nullptr) {
    progress->begin("naming the numbers", source.chunks());
  }
  for (std::size_t chunk = 0; chunk < source.chunks() && has_room; ++chunk) {
    throw_if_interrupted();
    for_each_log_line(source, chunk, [&](std::string_view line, std::uint64_t) {
      return has_room = namer.add_line(line);
    });
    if (progress != nullptr) {
      progress->advance();
    }
  }
  return has_room ? std::move(namer).finish() : nullptr;
}

}  // namespace

void read_log(const TextSource& source, const ReadOptions& options, ArrayFile& into) {
  const char mark = options.decimal_mark != 0 ? options.decimal_mark : '.';
  const Doubts doubts{options.decimal_mark == 0, !options.tabs_are_blanks};
  std::vector<LogFindings> chunks(source.chunks());
  const auto text =
      std::make_shared<const ParsedText>(source, options, [&](std::size_t index, Cells& cells) {
        LogFindings found;
        auto chunk = parse_log_chunk(source, index, mark, doubts, cells, found);
        chunks[index] = std::move(found);
        return chunk;
      });
  LogFindings all;
  const auto counts = std::make_shared<std::vector<std::vector<bool>>>();
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    LogFindings& found = chunks[index];
    if (index + 1 < chunks.size() && found.watch.may_continue_in(chunks[index + 1].watch)) {
      watch_across_border(source, index + 1, mark, found);
    }
    all.digest.append(found.digest);
    all.printing.merge(found.printing);
    all.unreadable.merge(found.unreadable);
    all.omissions.merge(found.omissions);
    all.has_words |= found.has_words;
    into.dates += found.dates;
    counts->push_back(std::move(found.counts));
  }
  all.unreadable.merge(lost_lines(*text, chunks, mark));
  into.container = Container::log;
  into.words = {all.digest.value, [=] {
                  return std::bind_front(&TokenStream::next,
                                         std::make_shared<TokenStream>(text, mark, doubts));
                }};
  if (all.has_words) {
    into.words->names = std::bind_front(names_of_numbers, source, mark, options.progress);
  }
  into.omission = text->describe(all.omissions);
  into.arrays = {
      {.name = "",
       .format = &text->format(),
       .shape = {text->items()},
       .has_shape = false,
       .has_scale = !all.has_words,
       .open = [=]() -> Reader { return std::bind_front(&ParsedText::read_rows, text, 1); },
       .printing = all.printing,
       .place_of = [=](std::uint64_t position) { return place_of(*text, mark, position); },
       .defect = text->describe(all.unreadable),
       .is_count = [=](std::uint64_t position) -> bool {
         const auto [chunk, before] = text->find(position);
         return (*counts)[chunk][before];
       }}};
}

}  // namespace ulpscope
