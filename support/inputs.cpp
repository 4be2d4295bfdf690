#include "support/inputs.h"

#include <sys/stat.h>

#include <mutex>
#include <optional>
#include <set>
#include <tuple>

#include "support/error.h"

namespace ulpscope {
namespace {

/// The time tells a file from a deleted one whose number it was given.
using Identity = std::tuple<dev_t, ino_t, time_t, long>;

std::mutex mutex;
std::set<Identity> inputs;

std::optional<Identity> identity_of(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  return Identity{status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

}  // namespace

void note_input(const std::filesystem::path& path) {
  if (const auto identity = identity_of(path)) {
    const std::lock_guard lock(mutex);
    inputs.insert(*identity);
  }
}

void require_no_input(const std::filesystem::path& output) {
  if (output != "-" && is_input(output)) {
    throw Error("{} is also an input; write to another file", output.string());
  }
}

bool is_input(const std::filesystem::path& path) {
  const auto identity = identity_of(path);
  const std::lock_guard lock(mutex);
  return identity && inputs.contains(*identity);
}

}  // namespace ulpscope
