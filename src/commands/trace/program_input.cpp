#include "src/commands/trace/program_input.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "support/error.h"

namespace ulpscope::trace {

ProgramInput::ProgramInput(const std::filesystem::path& spool)
    : start_(::isatty(STDIN_FILENO) != 0 ? -1 : ::lseek(STDIN_FILENO, 0, SEEK_CUR)),
      spool_(::open(spool.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {}

int ProgramInput::restart() {
  if (start_ >= 0) {
    ::lseek(STDIN_FILENO, start_, SEEK_SET);
    reader_ = FileDescriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    return reader_.number();
  }
  std::array ends{-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Error("cannot make a pipe: {}", system_message());
  }
  reader_ = FileDescriptor(ends[0]);
  writer_ = FileDescriptor(ends[1]);
  ::fcntl(writer_.number(), F_SETFL, O_NONBLOCK);
  given_ = 0;
  return reader_.number();
}

void ProgramInput::take_more(int milliseconds) {
  // Reading a terminal would stop a job that is in the background.
  const pid_t foreground = ::tcgetpgrp(STDIN_FILENO);
  pollfd input{foreground > 0 && foreground != ::getpgrp() ? -1 : STDIN_FILENO, POLLIN, 0};
  if (::poll(&input, 1, milliseconds) <= 0) {
    return;
  }
  std::array<char, 65536> block{};
  const auto count = ::read(STDIN_FILENO, block.data(), block.size());
  has_ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
  if (count > 0) {
    spool_.write({block.data(), static_cast<std::size_t>(count)}, "the copy of standard input");
    kept_ += count;
  }
}

void ProgramInput::feed(std::chrono::milliseconds time) {
  const int milliseconds = static_cast<int>(time.count());
  for (const auto end = std::chrono::steady_clock::now() + time;
       writer_.is_open() && std::chrono::steady_clock::now() < end;) {
    pollfd room{writer_.number(), POLLOUT, 0};
    if (given_ < kept_ && ::poll(&room, 1, milliseconds) > 0) {
      std::array<char, 65536> block{};
      const auto count = ::pread(spool_.number(), block.data(), block.size(), given_);
      given_ += std::max<ssize_t>(
          ::write(writer_.number(), block.data(), std::max<ssize_t>(count, 0)), 0);
    } else if (given_ == kept_ && has_ended_) {
      writer_ = FileDescriptor();
    } else if (given_ == kept_) {
      take_more(milliseconds);
    }
  }
  if (!writer_.is_open()) {
    std::this_thread::sleep_for(time);
  }
}

}  // namespace ulpscope::trace
