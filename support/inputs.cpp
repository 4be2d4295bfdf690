#include "support/inputs.h"

#include <sys/stat.h>

#include <optional>

#include "support/context.h"
#include "support/error.h"

namespace ulpscope {
namespace {

std::optional<InputFiles::Identity> identity_of(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  return {{status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

}  // namespace

void InputFiles::add(const std::filesystem::path& path) {
  if (const auto identity = identity_of(path)) {
    const std::lock_guard lock(mutex_);
    files_.insert(*identity);
  }
}

bool InputFiles::contains(const std::filesystem::path& path) const {
  const auto identity = identity_of(path);
  const std::lock_guard lock(mutex_);
  return identity && files_.contains(*identity);
}

void note_input(const std::filesystem::path& path) { current_context().inputs.add(path); }

void require_no_input(const std::filesystem::path& output) {
  if (output != "-" && current_context().inputs.contains(output)) {
    throw Error("{} is also an input; write to another file", output.string());
  }
}

}  // namespace ulpscope
