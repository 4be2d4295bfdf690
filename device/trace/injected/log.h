#pragma once

#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "device/trace/log_format.h"

namespace ulpscope::trace {

/// This process's log. It is a mapped file, so what is written stays however the process ends.
class Log {
 public:
  /// Throws `Failure` if the folder cannot be used.
  explicit Log(std::string folder);

  const std::string& folder() const { return folder_; }
  const Orders& orders() const { return *orders_; }

  // Both count from 1, through all processes.
  std::uint64_t begin_step();
  std::uint64_t next_launch();

  TextNumber number_of(const std::string& text);
  std::string_view text_of(TextNumber number) const { return by_number_[number]; }

  /// Writes it unless it is there already.
  void say(EntryKind kind, const std::string& text);

  template <class Entry, class Items>
  void write(EntryKind kind, const Entry& entry, const Items& items) {
    append(kind, std::as_bytes(std::span(&entry, 1)), std::as_bytes(std::span(items)));
  }

 private:
  void append(EntryKind kind, std::span<const std::byte> head, std::span<const std::byte> tail);
  void make_room(std::size_t bytes);

  std::string folder_;
  Orders* orders_ = nullptr;
  int file_ = -1;
  LogHeader* header_ = nullptr;
  std::size_t capacity_ = 0;
  std::unordered_map<std::string, TextNumber> texts_{{"", 0}};
  std::vector<std::string_view> by_number_{""};
  std::set<std::string> said_;
};

}  // namespace ulpscope::trace
