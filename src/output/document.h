#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reference/format.h"
#include "src/output/plot.h"

// A command describes its result once, as a Document, and each writer gives that its own form.
// Every string is plain text. The functions in a document may refer to the record that it was made
// from, so the record must outlive it.
namespace ulpscope {

enum class Tone : std::uint8_t { plain, quiet, good, notable, bad };

/// How prominent a section or a statement is. Only a section with a title can be folded.
enum class Shown : std::uint8_t {
  open,        // In every form.
  detail,      // Open on a page. The terminal needs --detail.
  folded,      // Folded on a page. The terminal needs --detail.
  on_request,  // Folded on a page, even on paper. The terminal and Markdown need --detail.
  unabridged,  // Too long for a page. The terminal and Markdown need --detail.
  page_only,   // Folded on a page, and never in the terminal.
  text_only,   // In the terminal and Markdown, where it stands in for a plot.
  brief,       // Only in the terminal without --detail, where it stands in for what is left out.
};

inline constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

struct Block;

/// Blocks hold blocks, so these members can be defined only once Block is complete.
struct Blocks : std::vector<Block> {
  using vector::vector;
  Blocks();
  Blocks(std::vector<Block> blocks);
  Blocks(const Blocks& other);
  Blocks(Blocks&& other) noexcept;
  Blocks& operator=(const Blocks& other);
  Blocks& operator=(Blocks&& other) noexcept;
  ~Blocks();
};

/// One encoding. A page shows it field by field, and the terminal in hex and in decimal.
struct BitRow {
  std::string label;
  const Format* format;  // Null if this version does not know it.
  std::string bits;
  std::string against{};  // A page marks the bits that differ from these.
  std::string remark{};
  bool can_flip = false;  // If so, the reader of a page can flip each bit and see what it means.
};

/// An example with its bits and the command that reproduces it. Any of the members may be empty.
struct Card {
  std::string title;
  std::vector<std::string> sentences{};
  std::vector<BitRow> rows{};
  std::string command{};            // Never wrapped, so that it can be pasted.
  std::vector<std::string> code{};  // Lines to be pasted elsewhere than into a shell.
};

struct Statement {
  Tone tone;
  std::string text;
  std::optional<Card> card{};  // A page folds it, and the terminal shows only its command.
  Blocks evidence{};           // Indented below the text, if there is any.
  Shown shown = Shown::open;
};

struct Cell {
  Cell(std::string shown, Tone its_tone = Tone::plain) : text(std::move(shown)), tone(its_tone) {}
  Cell(const char* shown) : text(shown) {}

  std::string text;
  Tone tone = Tone::plain;
  std::string meaning{};                       // Of a symbol, in words.
  std::function<std::vector<Card>()> cards{};  // Makes what a click on the page opens.
};

/// A table. One without rows is left out. To fit the screen, the terminal breaks the names of the
/// columns in two, and then wraps the widest columns of words.
struct Sheet {
  std::string title;
  std::string alignments;                 // For each column '<', '^', '>', or 'c' for code.
  std::vector<std::string> header{};      // Empty if the columns need no names.
  std::vector<std::vector<Cell>> rows{};  // A row of one cell heads those below it.
  std::string note{};
  std::size_t most_rows = no_limit;  // In the terminal without --detail.
  /// Names for the terminal, which a newline breaks. If the first is empty, the title may stand
  /// there.
  std::vector<std::string> short_header{};
  std::vector<std::size_t> page_columns{};  // The terminal leaves these out. In ascending order.

  /// Adds `heading` unless the last rows already stand under it.
  void head(const std::string& heading);

  void drop_column(std::size_t column);

  /// Removes the columns in which no row has any text.
  void drop_empty_columns();
};

struct Fact {
  Fact(std::string its_label, std::string its_text, std::string its_command = "")
      : label(std::move(its_label)), text(std::move(its_text)), command(std::move(its_command)) {}

  std::string label;
  std::string text;
  std::string command;
};

struct FactList {
  std::string title;
  std::vector<Fact> facts{};
  bool is_code = false;  // If so, a text that fits its line keeps its spaces.
};

struct SourceLine {
  std::size_t number;
  std::string text;
  std::vector<Statement> notes{};
  std::size_t column = 0;  // The place to point at, counted from 1.
};

/// Lines of one source file.
struct Listing {
  std::string file;
  std::vector<SourceLine> lines{};
};

/// Sections nest. One without a title only groups its blocks, to give them a prominence or a limit.
/// A writer leaves out a section in which it has nothing to show.
struct Section {
  std::string title;
  Blocks blocks{};
  Shown shown = Shown::open;
  /// Without --detail, the terminal shows this many blocks and counts the rest. A page folds them.
  std::size_t most_blocks = no_limit;
  /// Makes further blocks, and is called only by a writer that shows the section.
  std::function<std::vector<Block>()> make_blocks{};
  bool is_titled_in_terminal = true;
  bool is_picture = false;  // If so, a page shows it right below the verdict.

  std::vector<Block> all_blocks() const;
};

struct Block : std::variant<Statement, Card, Sheet, FactList, Listing, Plot, Section> {
  using variant::variant;
};

/// A section whose blocks take time to make, such as plots or a row for each of many results.
Section deferred(std::string title, Shown shown, std::function<std::vector<Block>()> make_blocks);

/// A statement that the terminal leaves out.
Statement on_page_only(Tone tone, std::string text);

/// `statement` with `items` listed below it. The terminal needs --detail for those after `most`.
Statement with_list(Statement statement, std::vector<Statement> items, std::size_t most = no_limit);

/// A sentence of advice, and the command that follows it, if there is one.
Card next_step(std::string sentence, std::string command = "");

/// Every form opens with the verdict. Then come the scope, the findings and the sections, which are
/// its evidence, and last the next steps. A page has those above the sections, which can be long.
struct Document {
  std::string title;  // Of a page, like the subtitle.
  std::string subtitle{};
  std::vector<Statement> findings{};
  std::vector<Section> sections{};
  std::vector<std::string> scope{};  // Lines that say what was run or compared.
  std::vector<Statement> verdict{};  // The answer, in a sentence or two.
  Blocks next_steps{};
};

inline constexpr const char* findings_title = "Findings and notes";
inline constexpr const char* next_steps_title = "What to do next";

/// Words that a detail must all mention, in any letter case.
using Topic = std::vector<std::string>;

/// How much of a document to show, and how.
struct View {
  bool detail = false;
  std::vector<Topic> topics{};  // If there are any, only the details about one of them.
  bool colour = false;
};

/// Without the plots, and within 100 columns except for commands and words too long to wrap.
std::string as_text(const Document& document, const View& view);

/// One file that needs nothing else.
std::string as_html(const Document& document);

/// Without the plots.
std::string as_markdown(const Document& document, const View& view);

/// A file name and an SVG image for each plot.
std::vector<std::pair<std::string, std::string>> as_images(const Document& document);

}  // namespace ulpscope
