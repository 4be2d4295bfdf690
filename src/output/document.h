#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reference/format.h"
#include "src/output/plot.h"

// A report, apart from the form that it is written in. Every string is plain text.
namespace ulpscope {

enum class Tone : std::uint8_t { plain, quiet, good, notable, bad };

/// One encoding, field by field.
struct BitRow {
  std::string label;
  const Format* format;  // Null if this version does not know it.
  std::string bits;
  std::string against{};  // The bits that differ from these are marked.
};

/// A witness.
struct Card {
  std::string title;
  std::vector<std::string> sentences{};
  std::vector<BitRow> rows{};
  std::string command{};
};

struct Statement {
  Tone tone;
  std::string text;
  std::optional<Card> card{};
};

struct Cell {
  Cell(std::string shown, Tone its_tone = Tone::plain) : text(std::move(shown)), tone(its_tone) {}
  Cell(const char* shown) : text(shown) {}

  std::string text;
  Tone tone = Tone::plain;
  std::string meaning{};      // Of a symbol, in words.
  std::vector<Card> cards{};  // What a click opens.
};

struct Sheet {
  std::string title;
  std::string alignments;  // For each column '<', '^', '>', or 'c' for code.
  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows{};  // A row of one cell heads those below it.
  std::string note{};

  /// Adds `heading` unless the last rows already stand under it.
  void head(const std::string& heading);
};

struct FactList {
  std::string title;
  std::vector<std::pair<std::string, std::string>> facts{};
  bool is_code = false;
};

struct SourceLine {
  std::size_t number;
  std::string text;
  std::vector<Statement> notes{};
};

struct Listing {
  std::string title;
  std::vector<SourceLine> lines{};
};

using Block = std::variant<Statement, Card, Sheet, FactList, Listing, Plot>;

struct Section {
  enum class Shown : std::uint8_t {
    open,
    folded,
    on_request,  // Too long to print, or to put in Markdown unasked.
  };

  std::string title;
  std::vector<Block> blocks{};
  Shown shown = Shown::open;
};

struct Document {
  std::string title;
  std::string subtitle{};
  std::vector<Statement> findings{};
  std::vector<Section> sections{};
};

/// One file that needs nothing else.
std::string as_html(const Document& document);

/// Without the plots.
std::string as_markdown(const Document& document, bool detail);

/// The findings and tables of the open sections, for a terminal.
std::string as_text(const Document& document);

/// A file name and an SVG image for each plot.
std::vector<std::pair<std::string, std::string>> as_images(const Document& document);

}  // namespace ulpscope
