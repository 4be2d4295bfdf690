#include "src/arrays/window.h"

#include <sys/mman.h>
#include <unistd.h>

#include "support/context.h"

namespace ulpscope {

Window::Window(const Reader& reader, const Format& format, std::uint64_t first, std::size_t count)
    : reader_(reader), value_bytes_(format.storage_bytes()), first_(first) {
  const auto* plain = reader.target<PlainReader>();
  if (!current_context().may_map_files || plain == nullptr ||
      plain->region.offset % value_bytes_ != 0) {
    return;
  }
  const auto start = plain->region.offset + first * value_bytes_;
  lead_ = start % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const auto length = lead_ + count * value_bytes_;
  void* address = ::mmap(nullptr, length, PROT_READ, MAP_SHARED | MAP_POPULATE,
                         plain->region.storage->descriptor(), static_cast<off_t>(start - lead_));
  if (address != MAP_FAILED) {
    mapping_ = {static_cast<std::byte*>(address), length};
  }
}

Window::~Window() {
  if (!mapping_.empty()) {
    ::munmap(mapping_.data(), mapping_.size());
  }
}

const std::byte* Window::values(std::uint64_t first, std::size_t count) {
  if (!mapping_.empty()) {
    return &mapping_[lead_ + (first - first_) * value_bytes_];
  }
  copy_.resize(count * value_bytes_);
  reader_(first, count, copy_.data());
  return copy_.data();
}

}  // namespace ulpscope
