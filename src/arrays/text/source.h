#pragma once

#include "src/arrays/array_file.h"
#include "src/arrays/storage.h"
#include "src/arrays/text/number.h"
#include "src/arrays/text/pattern.h"

namespace ulpscope {

/// A line, before those of earlier chunks have been counted.
struct LinePlace {
  std::size_t chunk = 0;
  std::uint64_t preceding = 0;

  auto operator<=>(const LinePlace&) const = default;
};

/// A polynomial hash, so that those of neighbouring chunks combine.
struct TextDigest {
  std::uint64_t value = 0;
  std::uint64_t weight = 1;

  void append(TextDigest next) {
    value = value * next.weight + next.value;
    weight *= next.weight;
  }
  void add(std::uint64_t hash) { append({hash, 0x9e3779b97f4a7c15}); }
  bool is_empty() const { return weight == 1; }
};

/// A text file as chunks of whole lines, which threads read independently.
class TextSource {
 public:
  TextSource(SharedStorage file, const std::vector<std::string>& ignore);

  std::size_t chunks() const { return (size_ + chunk_bytes_ - 1) / chunk_bytes_; }
  std::size_t chunk_bytes() const { return chunk_bytes_; }

  /// Gets a line and how many precede it in the chunk, and says whether to go on.
  using Visit = std::function<bool(std::string_view line, std::uint64_t preceding)>;

  /// Visits the lines that start in a chunk, except the ignored, and returns how many it passed.
  std::uint64_t for_each_line(std::size_t chunk, const Visit& visit) const;

  /// The same file, with what `edit` makes of each line in its place.
  using Edit = std::function<std::string(std::string_view line, LinePlace)>;
  TextSource edited(Edit edit) const;

 private:
  bool is_ignored(std::string_view line) const;

  SharedStorage file_;
  std::uint64_t size_;
  std::size_t chunk_bytes_;
  char line_end_;
  std::vector<Pattern> ignored_;
  Edit edit_;
};

/// Something wrong in a chunk, whose first line is not yet known when it is found.
struct Flaw {
  std::size_t chunk = 0;
  std::uint64_t preceding = 0;
  std::uint64_t column = 0;  // 0 for the line as a whole.
  std::string message;
};

/// Keeps the first of many.
struct Flaws {
  std::optional<Flaw> first;
  std::uint64_t count = 0;

  void merge(const Flaws& other);
};

/// The cells of a whole text, chunk by chunk, in a temporary file.
class ParsedText {
 public:
  /// Where an item stands within its chunk.
  struct ItemPlace {
    std::uint32_t preceding;
    std::uint32_t column;
  };

  struct Chunk {
    std::uint64_t lines = 0;
    std::uint64_t items = 0;               // Rows of a table, numbers of a log.
    bool is_last = false;                  // Something in it ends the reading.
    std::vector<ItemPlace> last_places{};  // Of its last items, where finding them again is slow.
  };

  /// Calls `parse` for each chunk, from several threads.
  ParsedText(TextSource source, const ReadOptions& options,
             const std::function<Chunk(std::size_t chunk, Cells&)>& parse);

  const TextSource& source() const { return source_; }
  const Format& format() const { return *format_; }
  std::uint64_t items() const { return first_items_.back(); }

  /// Where each item has `width` cells.
  void read_rows(std::uint64_t width, std::uint64_t first, std::size_t count,
                 std::byte* into) const;
  /// Where each chunk's cells were transposed. The low `bytes` of each are given.
  void read_column(std::uint64_t column, std::size_t bytes, std::uint64_t first, std::size_t count,
                   std::byte* into) const;

  /// The chunk that holds an item, and how many come before it there.
  std::pair<std::size_t, std::uint64_t> find(std::uint64_t item) const;
  /// Empty unless the item is among its chunk's `last_places`.
  std::optional<Place> kept_place(std::uint64_t item) const;
  std::uint64_t line_number(std::size_t chunk, std::uint64_t preceding) const {
    return first_lines_[chunk] + preceding + 1;
  }

  /// ":LINE:COLUMN: message", or nothing if there are none.
  std::string describe(const Flaws& flaws) const;

 private:
  TextSource source_;
  const Format* format_;
  std::shared_ptr<Storage> cells_ = Storage::temporary();
  std::vector<std::uint64_t> offsets_;
  std::vector<std::uint64_t> kept_places_;  // How many; they lie just before the chunk's cells.
  std::vector<std::uint64_t> first_items_;
  std::vector<std::uint64_t> first_lines_;
};

/// Why `text` could not be made a cell.
std::string unreadable_field(std::string_view text, bool is_number, const Format& format);

}  // namespace ulpscope
