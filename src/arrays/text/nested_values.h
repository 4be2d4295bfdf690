#pragma once

#include <array>
#include <map>

#include "src/arrays/text/source.h"
#include "src/arrays/text/spool.h"

namespace ulpscope {

/// Makes arrays of the values in nested lists and objects. The keys that lead to a value give its
/// array's name, and its places in the lists give its index. So a list of records has an array for
/// each key, as a table has for each column.
class NestedValues {
 public:
  /// A sequence of keys, by its number. 0 is the empty one.
  using Path = std::size_t;

  explicit NestedValues(const Format* stated) : cells_(stated) {}

  Path below(Path path, std::string_view key);
  bool has_too_many_keys() const { return paths_.size() > most_arrays; }

  /// A null `number` is a missing value. The first of each `index` counts the outermost values.
  void add_number(Path path, const Shape& index, Place place, const Number* number);
  void add_complex(Path path, const Shape& index, Place place, const Number& real,
                   const Number& imaginary);
  void add_string(Path path, const Shape& index, Place place, std::string_view text);
  /// A list or an object with nothing in it.
  void add_empty(Path path, const Shape& index, Place place);

  bool has_values() const { return !groups_.empty(); }

  /// With `is_single`, there was only one outermost value, and it gets no axis.
  void finish(bool is_single, ArrayFile& into) const;

 private:
  enum Kind : std::uint8_t { real, complex, string, empty, kinds };

  struct Group {
    Path path;
    Kind kind;
    std::size_t values;  // Its lists in the spool.
    std::size_t places;
    std::uint64_t count = 0;
    Shape extent{};
    Shape last{};
    bool is_in_order = true;  // Each index has as many axes as the one before, and comes after it.
    TextDigest indices{};
    Printing printing{};
    bool has_floats = false;
    std::string defect{};

    bool is_rectangular() const;
  };

  struct Keys {
    std::string name;
    std::map<std::string, Path, std::less<>> below{};
    std::array<std::optional<std::size_t>, kinds> groups{};
  };

  Group& add(Path path, Kind kind, const Shape& index, Place place);
  void add_cell(Group& group, Place place, const Number* number);
  std::string name_of(const Group& group) const;

  Cells cells_;
  std::shared_ptr<Spool> spool_ = std::make_shared<Spool>();
  std::vector<Keys> paths_{{""}};
  std::vector<Group> groups_;
  std::uint64_t missing_ = 0;
};

}  // namespace ulpscope
