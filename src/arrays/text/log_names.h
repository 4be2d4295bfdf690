#pragma once

#include <array>
#include <unordered_map>

#include "src/arrays/array_file.h"
#include "src/arrays/text/line_form.h"
#include "src/arrays/text/spool.h"

namespace ulpscope {

/// Names each number of a log: by its column if it stands in a table, and else by the words before
/// it. A number that may or may not belong to a label or a column gets a name of its own, such as
/// "numbers after time", so that skipping the label cannot hide it.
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
    Id after = no_label;  // The label of the numbers that may or may not belong to this one.
  };

  /// What a line with numbers is made of.
  struct Line {
    std::string_view text;
    std::vector<std::string_view> numbers;
    std::size_t words_before = 0;  // Its first number.
    std::size_t words = 0;
    std::size_t leading_run = 0;  // How many numbers follow the first with only separators between.
    double first_value = 0;

    bool is_bare() const;  // It has only numbers, and blanks or commas between them.
    bool may_be_header() const;
    std::string_view before(std::size_t number) const;
    std::string_view after_numbers() const;
  };

  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  template <class Value>
  using ByText = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;
  using Ids = ByText<Id>;

  /// Lines whose names do not depend on the lines above, and what they leave for the next.
  struct KnownLine {
    LineForm form;
    std::vector<Id> ids;
    Id last_label;
    int open_brackets;
    bool may_be_header;
  };

  /// Tells whether a row goes on with the steps or times of those above.
  struct FirstColumn {
    std::uint64_t rows = 0;
    double last = 0;
    double step = 0;

    void add(double value);
    bool goes_on_with(double value) const;
  };

  void scan(std::string_view text);
  void note_words(std::string_view text);
  bool is_like_a_row() const;
  bool try_header();
  std::size_t numbers_in_columns();
  void name_by_columns(std::size_t count);
  void name_by_words(std::size_t first);
  bool is_label_doubtful(std::size_t index) const;
  Id label_at_start(std::size_t first);
  bool stays_in_brackets(std::string_view gap);
  bool add_known_line(std::string_view line);
  void remember_line();
  void end_line(bool is_row, std::string_view header, std::string_view last_words);
  Id id_after(Id label);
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
  ByText<std::vector<KnownLine>> known_lines_;  // By the start of their form.
  Id last_label_ = no_label;
  int open_brackets_ = 0;        // Those that were opened after the last label.
  std::size_t block_width_ = 0;  // Of the bare line above, if its label stands over it.
  std::string last_words_;       // Since the last number.
  bool last_words_follow_number_ = false;
  std::string header_;  // The line that would be the header, if a row came now.
  bool header_follows_row_ = false;
  std::vector<Id> columns_;  // Of the numbers of the last table.
  std::size_t words_in_row_ = 0;
  FirstColumn first_column_;
  bool follows_row_ = false;
  bool is_in_table_ =
      false;  // Only rows and rules have come since a row that surely belongs to it.
};

}  // namespace ulpscope
