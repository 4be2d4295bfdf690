#pragma once

#include <filesystem>
#include <memory>

#include "src/arrays/array.h"
#include "support/progress.h"

namespace ulpscope {

/// Those before `raw` name their types, and those from `table` on are text.
enum class Container : std::uint8_t {
  npy,
  npz,
  hdf5,
  netcdf,  // The classic formats. NetCDF-4 is HDF5.
  safetensors,
  pytorch,
  matlab,
  raw,
  fortran,
  table,
  log,
  nested,  // JSON, and arrays as Python prints them.
};

std::string_view name_of(Container container);

/// What a file does not say about itself.
struct ReadOptions {
  /// The type of untyped binary data, and the one that text was printed from. Text is held as
  /// binary64 unless this is wider, but so that rounding it to this type rounds only once.
  const Format* format = nullptr;
  std::optional<Container> container{};  // From raw to log, which have no signature.
  std::optional<Shape> shape{};          // Of an array that has none.
  std::optional<bool> column_major{};
  std::optional<bool> big_endian{};
  std::uint64_t offset = 0;
  char decimal_mark = 0;              // 0: whichever the file shows.
  std::vector<std::string> ignore{};  // Lines of text that match one of these are left out.
  bool keeps_empty_rows = false;      // A table's row of empty fields is one of missing values.
  bool tabs_are_blanks = false;       // In a log, two of them are surely no empty cell.
  bool keeps_log_whole = false;       // Its numbers stay one list, unless an option names some.
  unsigned threads = 0;
  Progress* progress = nullptr;
};

/// A word or a number of a log.
struct LogToken {
  std::string text;
  bool is_number = false;
  Place place;
  std::string doubt{};  // Text here that can be read in two ways, so that it must match as it is.
};

/// Sorts the numbers of a log, or as many of another log, into an array for each name.
using LogNames = std::function<std::vector<Array>(const Array& numbers)>;

/// What a log holds besides the values of its numbers.
struct LogWords {
  std::uint64_t digest = 0;  // Of the words, and of where numbers stand among them.
  /// Makes a function that gives one token after another, and then nothing.
  std::function<std::function<std::optional<LogToken>()>()> read;
  /// Reads the log again to name its numbers. The result is null if there are too many names.
  std::function<LogNames()> names{};
};

/// What a file says about one of its arrays or groups, or about itself.
struct Attribute {
  std::string owner;  // Empty for the file itself.
  std::string key;
  std::string text{};
  std::optional<Array> numbers{};  // In place of the text.
  bool may_be_absent = true;       // A file that lacks it can still hold the same results.
};

/// Of the attribute that is made for a NetCDF variable, to name its axes in order.
inline constexpr std::string_view dimensions_key = "_dimensions";

struct ArrayFile;

/// Lines of a table that are no rows.
struct Remarks {
  std::uint64_t digest = 0;
  /// Reads them as a log, without their dates and clock times. Null if there are no such lines.
  std::function<ArrayFile(const Format*)> read{};
};

struct ArrayFile {
  std::string name;
  Container container = Container::raw;
  /// A table has an array for each column if it has a header or words, and else is one matrix.
  std::vector<Array> arrays{};
  bool has_names = false;          // The file gave them.
  bool names_are_guessed = false;  // They come from a comment, which may be mere prose.
  bool names_are_certain = false;  // Separators part them, so they are not the words of a title.
  std::vector<Attribute> attributes{};
  Remarks title{};             // Above the header, or above the rows if there is none.
  Remarks heading{};           // The title with the header.
  Remarks comments{};          // Below those.
  std::string empty_rows{};    // Tells of the rows that were kept although they hold nothing.
  std::string omission{};      // Tells where a printed array leaves values out.
  std::string doubtful_row{};  // Tells of a line that was taken for a title or header.
  std::vector<std::uint64_t> blank_lines{};  // The row after each, in a table of one column.
  std::uint64_t dates = 0;  // A digest of the dates and clock times that are not compared.
  std::optional<LogWords> words{};
  std::vector<std::string> notes{};  // Choices made in reading it that the user should know of.
  const Format* printed_format =
      nullptr;  // As in "dtype=float32", if all its arrays have that one.

  bool is_text() const { return container >= Container::table; }
};

inline constexpr std::size_t most_arrays = 20'000;

class Storage;

/// A file or a pipe, which can be read more than once. Errors name the file and the place.
class ArraySource {
 public:
  explicit ArraySource(const std::filesystem::path& path);

  /// Tells the kind of file from its contents, then from its name. Until it is read, all text
  /// counts as a table and every zip archive as npz.
  Container container(const ReadOptions& options) const;

  /// Whether its contents or its name give the type of its values.
  bool is_typed(const ReadOptions& options) const;

  /// Text is parsed now, and binary data is left where it is.
  ArrayFile read(const ReadOptions& options) const;

  const std::shared_ptr<const Storage>& storage() const { return storage_; }

 private:
  std::string name_;
  std::string extension_;
  std::shared_ptr<const Storage> storage_;
};

/// A reader's message after its file's name. A place in text follows as in a compiler's message.
std::string with_name(const std::string& name, std::string_view message);

inline ArrayFile read_array_file(const std::filesystem::path& path,
                                 const ReadOptions& options = {}) {
  return ArraySource(path).read(options);
}

/// The file as one array: its only one, a table's numeric columns side by side, or Fortran's
/// records end to end. Empty for other files of several arrays.
std::optional<Array> as_one_array(const ArrayFile& file);

}  // namespace ulpscope
