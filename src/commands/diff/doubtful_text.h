#pragma once

#include <map>
#include <set>

#include "src/arrays/array_file.h"

namespace ulpscope::diff {

struct NumberName {
  std::string text;
  bool is_chosen = false;
  bool is_skipped = false;
};

struct NumberNames {
  std::vector<NumberName> names{};
  std::vector<std::uint16_t> index_of{};  // For each number of the log.
};

/// A token of a log, with what is known of it.
struct Piece {
  LogToken token;
  std::uint64_t index = 0;           // Among all the tokens.
  const NumberName* name = nullptr;  // Null for a word.
  std::size_t cell = 0;              // Blanks, commas, semicolons and bars part a line's cells.
  bool is_doubtful = false;

  bool is_chosen() const { return name != nullptr && name->is_chosen; }
  bool is_compared() const { return is_chosen() && token.is_number; }
};

/// Gives the numbers of a log that --only leaves out although they may belong to a chosen name:
/// those whose label, line or header holds the name's words, unless they clearly have another label
/// or column, and those that go on from a chosen number, as in 1.5 x 10^-3.
class DoubtfulText {
 public:
  /// With `gives_words`, the chosen numbers come too, and the words on the lines of both.
  DoubtfulText(const LogWords& words, NumberNames names, const std::set<std::string>& chosen_names,
               bool gives_words);

  std::optional<Piece> next();

 private:
  using Phrase = std::vector<std::string>;

  /// The words of a chosen name within a line.
  struct Mention {
    std::size_t first;
    std::size_t end;
  };

  bool read_line();
  std::size_t end_of(const Phrase& phrase, std::size_t first) const;
  void find_mentions();
  void find_stamp();
  bool has_own_label(std::size_t index) const;
  void doubt_near_mentions();
  void doubt_continuations();
  void doubt_in_row();
  void follow_tables();
  void keep_what_counts();

  std::function<std::optional<LogToken>()> read_;
  NumberNames names_;
  bool gives_words_;
  std::multimap<std::string, Phrase> phrases_;  // By their first words.
  std::optional<LogToken> ahead_;
  std::uint64_t tokens_ = 0;
  std::uint64_t numbers_ = 0;

  std::vector<Piece> line_;
  std::size_t cells_ = 0;
  std::vector<Mention> mentions_;
  std::size_t stamp_end_ = 0;  // Of the date and clock time that the line begins with.
  bool is_announced_ = false;  // The line above ended like "energy is:", without the number.
  std::vector<Piece> found_;
  std::size_t given_ = 0;

  std::size_t header_cells_ = 0;  // Of the last line that may be a header with a chosen name.
  std::set<std::size_t> chosen_cells_;
  std::string other_header_;  // The last line of words since then.
  bool has_rows_ = false;
  bool is_past_other_table_ = false;
};

}  // namespace ulpscope::diff
