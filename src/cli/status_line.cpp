#include "src/cli/status_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <utility>

namespace ulpscope {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

class ProgressLine {
 public:
  explicit ProgressLine(bool on_terminal) : on_terminal_(on_terminal) {}

  void operator()(const std::string& activity, double share, double seconds_left) {
    using namespace std::chrono_literals;
    if (activity.empty()) {
      std::fputs(is_shown_ ? erase_line : "", stderr);
      is_shown_ = false;
      return;
    }
    const auto now = std::chrono::steady_clock::now();
    if (now - last_shown_ < (on_terminal_ ? 250ms : 10s)) {
      return;
    }
    last_shown_ = now;
    is_shown_ = on_terminal_;
    const auto left = seconds_left < 120 ? fmt::format("{:.0f} s", seconds_left + 0.5)
                                         : fmt::format("{:.0f} min", seconds_left / 60);
    // An estimate that the work has outrun would only repeat "100%, about 1 s left".
    const auto line = share < 0.995
                          ? fmt::format("{}: {:.0f}%, about {} left", activity, 100 * share, left)
                          : activity + ": finishing";
    if (!on_terminal_ && line == std::exchange(last_line_, line)) {
      return;
    }
    std::fputs((on_terminal_ ? erase_line + line : line + "\n").c_str(), stderr);
  }

 private:
  bool on_terminal_;
  bool is_shown_ = false;
  std::string last_line_;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace

void report_on_standard_error(Context& context) {
  const bool on_terminal = ::isatty(STDERR_FILENO) != 0;
  context.progress.listener = ProgressLine(on_terminal);
  context.warn = [on_terminal](std::string_view text) {
    std::fputs(fmt::format("{}ulpscope: {}\n", on_terminal ? erase_line : "", text).c_str(),
               stderr);
  };
}

}  // namespace ulpscope
