#include "support/streams.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace ulpscope {

std::optional<int> stream_named(const std::filesystem::path& path) {
  if (path == "-") {
    return STDOUT_FILENO;
  }
  struct stat named{};
  // A terminal or /dev/null is the same for everyone who opens it.
  if (::stat(path.c_str(), &named) != 0 || S_ISCHR(named.st_mode) || S_ISDIR(named.st_mode)) {
    return std::nullopt;
  }
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open{};
    if (::fstat(stream, &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino) {
      return stream;
    }
  }
  if (std::error_code ignored;
      std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", ignored)) {
    return std::atoi(path.filename().c_str());
  }
  return std::nullopt;
}

}  // namespace ulpscope
