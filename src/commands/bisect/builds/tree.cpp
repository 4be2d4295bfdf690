#include "src/commands/bisect/builds/tree.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "support/context.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope::bisect {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Tree list_tree(const fs::path& top, std::size_t most_entries) {
  Tree tree;
  if (!fs::is_directory(top)) {
    return tree;
  }
  for (const auto& entry :
       fs::recursive_directory_iterator(top, fs::directory_options::skip_permission_denied)) {
    throw_if_interrupted();
    struct stat status{};
    ::lstat(entry.path().c_str(), &status);
    const auto name = entry.path().native().substr((top / "").native().size());
    if (S_ISDIR(status.st_mode)) {
      tree[name] = {fs::file_type::directory};
    } else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
      tree[name] = {S_ISREG(status.st_mode) ? fs::file_type::regular : fs::file_type::symlink,
                    static_cast<std::uintmax_t>(status.st_size),
                    status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
                    status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
    }
    if (tree.size() > most_entries) {
      throw Error("{} holds more than {} files, which is too many to copy", top.string(),
                  with_commas(most_entries));
    }
  }
  return tree;
}

void copy_new_file(const fs::path& from, const fs::path& to) {
  const FileDescriptor source(::open(from.c_str(), O_RDONLY | O_CLOEXEC));
  if (!source.is_open()) {
    throw Error("{}: cannot read: {}", from.string(), system_message());
  }
  const auto mode = static_cast<mode_t>(fs::status(from).permissions());
  const FileDescriptor target(::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  for (ssize_t count = 1; count != 0;) {
    count = ::sendfile(target.number(), source.number(), nullptr, 256 * mebibyte);
    throw_if_interrupted();
    if (count < 0) {
      stop_run(fmt::format("{}: cannot write: {}", to.string(), system_message()));
    }
  }
}

void make_alike(const fs::path& original, const Tree& listing, const fs::path& copy) {
  fs::create_directories(copy);
  auto present = list_tree(copy);
  std::erase_if(present, [&](const auto& item) {
    const auto wanted = listing.find(item.first);
    const bool is_wrong = wanted == listing.end() || wanted->second != item.second;
    if (std::error_code gone_with_its_folder; is_wrong) {
      fs::remove_all(copy / item.first, gone_with_its_folder);
    }
    return is_wrong;
  });
  for (const auto& [name, entry] : listing) {
    throw_if_interrupted();
    if (present.contains(name)) {
      continue;
    }
    if (entry.type == fs::file_type::directory) {
      fs::create_directory(copy / name);
      continue;
    }
    entry.type == fs::file_type::symlink ? fs::copy_symlink(original / name, copy / name)
                                         : copy_new_file(original / name, copy / name);
    const timespec time{entry.changed / 1'000'000'000, entry.changed % 1'000'000'000};
    ::utimensat(AT_FDCWD, (copy / name).c_str(), std::array{time, time}.data(),
                AT_SYMLINK_NOFOLLOW);
  }
}

}  // namespace ulpscope::bisect
