#include "device/trace/injected/log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "device/trace/injected/driver.h"

namespace ulpscope::trace {
namespace {

/// Keeps room to say why a log cannot grow.
constexpr std::size_t last_words = 4096;

void* mapped(int file, std::size_t bytes) {
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (start == MAP_FAILED) {
    throw Failure("trace's temporary folder cannot be used");
  }
  return start;
}

}  // namespace

Log::Log(std::string folder) : folder_(std::move(folder)) {
  const int orders = ::open((folder_ + "/" + orders_name).c_str(), O_RDWR | O_CLOEXEC);
  orders_ = static_cast<Orders*>(mapped(orders, sizeof(Orders)));
  ::close(orders);
  const auto name = std::to_string(++std::atomic_ref(orders_->processes)) + ".log";
  file_ = ::open((folder_ + "/" + name).c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // The lock tells ulpscope that this process still runs. A forked child does not inherit it.
  [[maybe_unused]] const int locked = ::lockf(file_, F_LOCK, 0);
  make_room(sizeof(LogHeader) + last_words);
  header_->bytes = sizeof(LogHeader);
}

std::uint64_t Log::begin_step() {
  ++header_->steps_begun;
  return ++std::atomic_ref(orders_->steps);
}

std::uint64_t Log::next_launch() { return ++std::atomic_ref(orders_->launches); }

TextNumber Log::number_of(const std::string& text) {
  const auto [place, is_new] = texts_.try_emplace(text, texts_.size());
  if (is_new) {
    by_number_.push_back(place->first);
    append(EntryKind::text, std::as_bytes(std::span(text)), {});
  }
  return place->second;
}

void Log::say(EntryKind kind, const std::string& text) {
  if (said_.insert(text).second) {
    append(kind, std::as_bytes(std::span(text)), {});
  }
}

void Log::append(EntryKind kind, std::span<const std::byte> head, std::span<const std::byte> tail) {
  const EntryHeader entry{kind, static_cast<std::uint32_t>(head.size() + tail.size())};
  const std::size_t end = header_->bytes + sizeof entry + (entry.bytes + 7) / 8 * 8;
  make_room(end + (kind == EntryKind::failure ? 0 : last_words));
  auto* place = reinterpret_cast<std::byte*>(header_) + header_->bytes;
  std::memcpy(place, &entry, sizeof entry);
  std::ranges::copy(tail, std::ranges::copy(head, place + sizeof entry).out);
  std::atomic_ref(header_->bytes).store(end, std::memory_order_release);
}

void Log::make_room(std::size_t bytes) {
  if (bytes <= capacity_) {
    return;
  }
  const std::size_t capacity = bytes + std::clamp<std::size_t>(bytes, 1 << 16, 1 << 24);
  if (::posix_fallocate(file_, static_cast<off_t>(capacity_),
                        static_cast<off_t>(capacity - capacity_)) != 0) {
    throw Failure("trace's log cannot grow; set TMPDIR to a folder with more room");
  }
  void* larger = mapped(file_, capacity);
  if (header_ != nullptr) {
    ::munmap(header_, capacity_);
  }
  header_ = static_cast<LogHeader*>(larger);
  capacity_ = capacity;
}

}  // namespace ulpscope::trace
