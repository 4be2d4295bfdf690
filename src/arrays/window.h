#pragma once

#include "src/arrays/storage.h"

namespace ulpscope {

/// Looks at a range of a reader's values. Where they lie in a file just as they are needed, the
/// range is mapped: the caller's work then overlaps the wait for memory, which a copy's cannot.
class Window {
 public:
  Window(const Reader& reader, const Format& format, std::uint64_t first, std::size_t count);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Part of the range, valid until the next call.
  const std::byte* values(std::uint64_t first, std::size_t count);

 private:
  const Reader& reader_;
  std::size_t value_bytes_;
  std::uint64_t first_;
  std::span<std::byte> mapping_;
  std::size_t lead_ = 0;  // From the start of the page to the first value.
  std::vector<std::byte> copy_;
};

}  // namespace ulpscope
