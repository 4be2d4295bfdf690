#include "support/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace ulpscope {

using namespace std::chrono_literals;

constexpr const char* erase_line = "\r\x1b[K";

Progress::Progress() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void Progress::begin(std::string activity, std::uint64_t total) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
  total_ = total;
  done_ = 0;
  began_ = Clock::now();
}

void Progress::advance(std::uint64_t amount) {
  const std::lock_guard lock(mutex_);
  done_ += amount;
  const auto now = Clock::now();
  if (now - last_shown_ < (on_terminal_ ? 250ms : 10s) || done_ == 0) {
    return;
  }
  last_shown_ = now;
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const double left = std::chrono::duration<double>(now - began_).count() * (1 / share - 1);
  const auto line = fmt::format(
      "{}{}: {:.0f}%, about {} left{}", on_terminal_ ? erase_line : "", activity_, 100 * share,
      left < 120 ? fmt::format("{:.0f} s", left + 0.5) : fmt::format("{:.0f} min", left / 60),
      on_terminal_ ? "" : "\n");
  std::fputs(line.c_str(), stderr);
  line_is_shown_ = on_terminal_;
}

void Progress::finish() {
  const std::lock_guard lock(mutex_);
  if (line_is_shown_) {
    std::fputs(erase_line, stderr);
    line_is_shown_ = false;
  }
}

}  // namespace ulpscope
