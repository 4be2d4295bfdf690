#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace ulpscope {

/// A value of a Python pickle. Where Python would import a name or call it, this only says so.
struct Pickled {
  enum class Kind : std::uint8_t {
    integer,  // Also True and False.
    real,
    string,  // Also bytes, None and integers beyond 64 bits.
    list,    // Also a tuple or a set.
    dictionary,
    name,  // Of a class or a function, with its module.
    call,
    reference,  // To something outside the pickle, which `arguments` describes.
  };

  Kind kind;
  std::int64_t bits = 0;  // Of a number.
  std::string_view text{};
  /// Keys and values alternate in a dictionary, and in a call that makes one.
  std::vector<const Pickled*> items{};
  const Pickled* callee = nullptr;
  const Pickled* arguments = nullptr;
  const Pickled* state = nullptr;

  /// Throws unless it is a list with such an item.
  const Pickled& operator[](std::size_t index) const;

  /// Empty unless it is a call of a name.
  std::string_view called() const;
};

/// Owns the values of one pickle, which may refer to each other in cycles.
class Pickle {
 public:
  /// Reads protocols 2 to 5. Throws with the byte of a fault.
  explicit Pickle(std::string bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Pickled& root() const { return *root_; }

 private:
  class Parser;

  std::string bytes_;
  std::deque<std::string> names_;
  std::deque<Pickled> values_;
  const Pickled* root_ = nullptr;
};

}  // namespace ulpscope
