#pragma once

#include <array>
#include <unordered_map>

#include "src/arrays/array_file.h"
#include "src/arrays/text/spool.h"

namespace ulpscope {

/// Names each number of a log: by its column if it stands in a table, and else by the words before
/// it. Where a row may or may not belong to the last table it does, so that choosing a column
/// leaves out none of its values.
class LogNamer {
 public:
  explicit LogNamer(char decimal_mark) : decimal_mark_(decimal_mark) { spool_->add_list(); }

  /// False once there are more names than `most_arrays`.
  bool add_line(std::string_view line);

  LogNames finish() &&;

 private:
  using Id = std::uint16_t;  // A label's index.
  static constexpr Id no_label = UINT16_MAX;

  struct Label {
    std::string name;
    std::size_t positions;  // The list of where its numbers stand among all.
    std::uint64_t count = 0;
    bool is_only_a_column = true;
  };

  /// What a line with numbers is made of.
  struct Line {
    std::string_view text;
    std::vector<std::string_view> numbers;
    std::size_t words_before = 0;  // Its first number.
    std::size_t words = 0;
    std::size_t leading_run = 0;  // How many numbers follow the first with only separators between.

    std::string_view before(std::size_t number) const;
    std::string_view after_numbers() const;
  };

  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Ids = std::unordered_map<std::string, Id, TextHash, std::equal_to<>>;

  void scan(std::string_view text);
  void note_words(std::string_view text);
  bool is_like_a_row() const;
  void try_header();
  std::size_t numbers_in_columns();
  void name_by_words(std::size_t first);
  Id label_in(std::string_view words, bool follows_number);
  Id id_of(const std::string& name);
  void give(Id id, bool is_column);

  char decimal_mark_;
  std::vector<Label> labels_;
  Ids ids_;
  std::array<Ids, 2> known_words_;  // At the start of a line, and after a number.
  std::shared_ptr<Spool> spool_ =
      std::make_shared<Spool>();  // Its first list has each number's id.
  std::uint64_t count_ = 0;
  Line line_;
  std::vector<Id> line_ids_;
  Id last_id_ = no_label;
  std::string last_words_;  // Since the last number.
  bool last_words_follow_number_ = false;
  std::string header_;  // The line that would be the header, if a row came now.
  bool header_follows_row_ = false;
  std::vector<Id> columns_;  // Of the numbers of the last table.
  std::size_t words_in_row_ = 0;
  bool follows_row_ = false;
};

}  // namespace ulpscope
