#pragma once

#include <cstring>

#include "device/launch.h"

// What a routine takes and gives, as its compiler describes it.
namespace ulpscope::routine {

using Bytes = std::vector<std::byte>;

/// One number of an element.
struct Field {
  std::string name;  // Such as ".x". It is empty if the element is that number.
  std::size_t offset;
  const Format* format;
};

/// Numbers that go by one name, such as n, p.dt or an array. They are counted through the fields of
/// one element after another.
struct Quantity {
  /// The bounds of an array follow it in an interface. Without a lower one, the upper one is a
  /// size.
  enum class Role : std::uint8_t { numbers, text, presence, lower_bound, upper_bound };

  std::string name;
  std::size_t argument;  // Of a launch,
  std::size_t start;     // and where in its bytes the numbers begin.
  std::size_t count;     // Of elements; 0 behind a pointer, where the launch decides.
  std::size_t stride;
  std::vector<Field> fields;
  bool is_array = false;
  Role role = Role::numbers;

  bool is_bound() const { return role >= Role::lower_bound; }
  bool is_behind_pointer() const { return count == 0; }
  bool is_whole_number() const { return !is_array && fields[0].format->is_integer(); }

  const Field& field_of(std::size_t index) const { return fields[index % fields.size()]; }
  const Format& format_of(std::size_t index) const { return *field_of(index).format; }
  std::size_t offset_of(std::size_t index) const {
    return index / fields.size() * stride + field_of(index).offset;
  }
  std::size_t numbers_in(std::size_t bytes) const {
    return (bytes + stride - 1) / stride * fields.size();
  }
  std::size_t bytes_for(std::size_t numbers) const {
    return numbers % fields.size() == 0 ? numbers / fields.size() * stride : offset_of(numbers);
  }

  Bits get(const Bytes& values, std::size_t index) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &values[offset_of(index)], format_of(index).storage_bytes());
    return bits;
  }
  void set(Bytes& values, std::size_t index, Bits bits) const {
    std::memcpy(&values[offset_of(index)], &bits, format_of(index).storage_bytes());
  }

  /// Such as "n", "y[3]" or "body[3].x".
  std::string name_of(std::size_t index) const;
};

/// One argument of every launch.
struct Holder {
  enum class Kind : std::uint8_t { parameter, variable, constant, referred_to, array };

  Kind kind;
  std::string name;
  Bytes initial{};  // Of an array, none.
  bool has_initializer = false;
  std::optional<AddressPlace> address_place{};
  bool is_inside_function = false;  // A static variable, which a CPU's caller cannot reach.

  bool is_variable() const { return kind == Kind::variable || kind == Kind::constant; }
  bool is_global() const { return is_variable() && !is_inside_function; }
};

/// One number of a quantity.
struct Element {
  std::size_t quantity;
  std::size_t index;

  friend auto operator<=>(const Element&, const Element&) = default;
};

/// A Fortran array's descriptor or a std::vector, which a caller must complete from the bounds.
struct Descriptor {
  AddressPlace place;
  std::size_t element_bytes;
  std::size_t rank = 1;
  int type = 0;  // As gfortran numbers them.
  bool has_lower_bounds = false;
  bool is_single = false;  // Its bounds are 1, and no quantities.
};

struct Interface {
  std::vector<Holder> holders;  // The parameters come first. A function's first is for its result.
  std::vector<Quantity> quantities;
  std::vector<Descriptor> descriptors;
  /// Where a Fortran object points to the methods of its type, and gfortran's name for those.
  std::vector<std::pair<AddressPlace, std::string>> method_tables;
  std::vector<std::string> left_null;  // The pointers for which nothing can be supplied.
  bool is_polymorphic = false;         // The object of a method is.
  bool returns_vector = false;         // The result then has room for its values, and their number.
  bool has_long_double = false;        // Anywhere in the code.

  /// The number that lies at that byte of an argument, or would if the array were long enough.
  std::optional<Element> element_at(std::size_t argument, std::size_t offset) const;
};

/// The sizes of a launch, and the bytes of each quantity.
struct LaunchData {
  Dimensions grid{};
  Dimensions block{};
  std::size_t shared_bytes = 0;
  std::vector<Bytes> values{};
};

/// The arguments of a launch, which refer to `data` and to the bytes that are kept here.
class PreparedLaunch {
 public:
  PreparedLaunch(const Interface& interface, LaunchData& data);

  /// Copies to `data` what the launch has left in the bytes that are kept here.
  void collect();

  Launch launch;

 private:
  const Interface& interface_;
  LaunchData& data_;
  std::vector<Bytes> held_;
};

}  // namespace ulpscope::routine
