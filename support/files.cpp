#include "support/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <random>

#include "support/context.h"
#include "support/error.h"
#include "support/inputs.h"
#include "support/leftovers.h"
#include "support/process.h"
#include "support/streams.h"

namespace ulpscope {

namespace fs = std::filesystem;

std::string system_message() { return std::generic_category().message(errno); }

FileDescriptor::~FileDescriptor() {
  if (is_open()) {
    ::close(number_);
  }
}

void FileDescriptor::write(std::string_view bytes, std::string_view name) const {
  // After Ctrl-C what is done still goes out, but not to a reader that has stopped reading.
  constexpr int patience_milliseconds = 2000;
  while (!bytes.empty()) {
    const bool is_stopping = interrupted();
    pollfd request{number_, POLLOUT, 0};
    if (::poll(&request, 1, patience_milliseconds) <= 0) {
      if (is_stopping) {
        throw Interrupted();
      }
      continue;
    }
    const auto written =
        ::write(number_, bytes.data(),
                is_stopping ? std::min<std::size_t>(bytes.size(), PIPE_BUF) : bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR && errno != EAGAIN) {
      throw Error("{}: cannot write: {}", name, system_message());
    }
  }
}

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "standard output" : path) {
  constexpr mode_t anyone_within_umask = 0666;
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (const auto stream = stream_named(path)) {
    file_ = FileDescriptor(::fcntl(*stream, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(existing.st_mode)) {
    file_ = FileDescriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (path.native().starts_with("/proc/") && path.parent_path().filename() == "fd") {
    // Another process's stream, such as the shell's.
    file_ = FileDescriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    destination_ = exists ? fs::canonical(path) : path;
    // Process numbers repeat between the machines and containers that share a folder.
    staging_ = destination_.parent_path() / fmt::format(".ulpscope-{:08x}", std::random_device()());
    const Leftovers leftovers;
    leftovers.add(staging_);
    file_ = FileDescriptor(::open(staging_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                  exists ? existing.st_mode & ALLPERMS : anyone_within_umask));
  }
  if (!file_.is_open()) {
    throw Error("{}: cannot write: {}", name_, system_message());
  }
}

OutputFile::~OutputFile() {
  if (!staging_.empty()) {
    ::unlink(staging_.c_str());
    Leftovers().forget(staging_);
  }
}

void OutputFile::write(std::string_view bytes) { file_.write(bytes, name_); }

void OutputFile::commit() {
  if (staging_.empty()) {
    return;
  }
  if (::fsync(file_.number()) != 0 || ::rename(staging_.c_str(), destination_.c_str()) != 0) {
    throw Error("{}: cannot write: {}", name_, system_message());
  }
  Leftovers().forget(std::exchange(staging_, {}));
}

TemporaryDirectory::TemporaryDirectory() {
  const auto chosen = environment_variable("TMPDIR");
  const fs::path parent = chosen.empty() ? "/tmp" : chosen;
  auto pattern = (parent / "ulpscope-XXXXXX").string();
  const Leftovers leftovers;
  if (::mkdtemp(pattern.data()) == nullptr) {
    stop_run(fmt::format("{}: cannot write: {}; set TMPDIR to a writable folder", parent.string(),
                         system_message()));
  }
  path_ = pattern;
  leftovers.add(path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  Leftovers().forget(path_);
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) {
    throw_if_interrupted();  // Opening a pipe waits for its writer.
    throw Error("{}: cannot read: {}", path.string(), system_message());
  }
  note_input(path);
  std::string bytes;
  std::array<char, 65536> block{};
  while (static_cast<std::size_t>(status.st_size) <= limit && bytes.size() <= limit) {
    const auto count = ::read(file.number(), block.data(), block.size());
    if (count == 0) {
      return bytes;
    }
    if (count > 0) {
      bytes.append(block.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      throw Error("{}: cannot read: {}", path.string(), system_message());
    }
    throw_if_interrupted();
  }
  throw Error("{}: larger than the limit of {} MiB", path.string(), limit / mebibyte);
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace ulpscope
