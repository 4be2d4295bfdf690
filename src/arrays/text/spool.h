#pragma once

#include "src/arrays/storage.h"

namespace ulpscope {

/// Many lists of bytes that grow side by side, in bounded memory. Once they are complete, any
/// thread may read them.
class Spool {
 public:
  /// Returns its number.
  std::size_t add_list();

  void append(std::size_t list, const void* bytes, std::size_t count) {
    lists_[list].tail.append(static_cast<const char*>(bytes), count);
    if ((in_memory_ += count) > most_in_memory) {
      write_out();
    }
  }

  void read(std::size_t list, std::uint64_t first, std::size_t count, std::byte* into) const;

  template <class Item>
  Item item(std::size_t list, std::uint64_t index) const {
    Item found{};
    read(list, index * sizeof found, sizeof found, reinterpret_cast<std::byte*>(&found));
    return found;
  }

 private:
  static constexpr std::size_t most_in_memory = 2 * mebibyte;

  struct List {
    std::vector<std::uint64_t> offsets{};  // Of its pieces in the file.
    std::vector<std::uint64_t> starts{0};  // Of those pieces in the list, and then of the tail.
    std::string tail{};
  };

  void write_out();

  std::vector<List> lists_;
  std::size_t in_memory_ = 0;
  std::shared_ptr<Storage> file_;
};

/// Of a list whose items have `item_bytes` each.
std::function<Reader()> spool_reader(std::shared_ptr<const Spool> spool, std::size_t list,
                                     std::size_t item_bytes);

}  // namespace ulpscope
