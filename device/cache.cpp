#include "device/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "support/context.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/inputs.h"
#include "support/once.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_compiled_bytes = 512 * mebibyte;
constexpr std::chrono::days longest_unused{90};

/// Makes it if it is missing.
bool is_own_folder(const fs::path& folder) {
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return ::stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == ::geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Covers the name too, so that an entry copied over another is noticed.
std::string checksum(const fs::path& entry, std::string_view payload) {
  return fingerprint(entry.filename().string() + fingerprint(payload));
}

std::optional<std::string> load(const fs::path& entry) {
  try {
    const auto stored = read_file(entry);
    auto payload = stored.substr(std::min(stored.size(), checksum(entry, "").size()));
    if (!stored.starts_with(checksum(entry, payload))) {
      return std::nullopt;
    }
    std::error_code ignored;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
    return payload;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The folder may be one that holds the user's files too.
bool is_ours(const fs::path& path) {
  const auto stem = path.stem().string();
  const auto kind = path.extension();
  return stem.starts_with(".ulpscope-") ||
         (stem.size() == fingerprint("").size() &&
          stem.find_first_not_of("0123456789abcdef") == std::string::npos &&
          (kind == ".compiled" || kind == ".checkpoint" || kind == ".record"));
}

/// Only compiled code can be made again, so only that is removed for its size.
void prune(const fs::path& folder) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry(folder, error); entry != end(entry); entry.increment(error)) {
    if (is_ours(entry->path())) {
      entries.emplace_back(entry->last_write_time(error), entry->path());
      entries.resize(entries.size() - (error ? 1 : 0));  // Another run has removed it.
    }
  }
  std::ranges::sort(entries, std::greater());
  const auto oldest_kept = fs::file_time_type::clock::now() - longest_unused;
  std::uintmax_t total = 0;
  for (const auto& [used, path] : entries) {
    const bool is_compiled = path.extension() == ".compiled";
    const auto bytes = fs::file_size(path, error);
    total += is_compiled && !error ? bytes : 0;
    if (used < oldest_kept || (is_compiled && total > most_compiled_bytes)) {
      fs::remove(path, error);
    }
  }
}

void store(const fs::path& entry, const std::string& payload) {
  struct Pruning : Once {};
  current_context().resources.get<Pruning>().run([&] { prune(entry.parent_path()); });
  try {
    write_file(entry, checksum(entry, payload) + payload);
  } catch (const Error&) {
    return;  // The next run builds it again.
  }
}

std::string state_of(const std::vector<std::string>& inputs) {
  std::string stamps;
  for (const auto& input : inputs) {
    stamps += file_stamp(input) + "\n";
  }
  return fingerprint(stamps);
}

bool has_changed_since(const timespec& start, const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
             std::pair(start.tv_sec, start.tv_nsec);
}

}  // namespace

std::string file_stamp(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return "";
  }
  note_input(path);
  // Unlike the time of modification, the time of the last change cannot be set back.
  auto stamp =
      fmt::format("{} {} {}.{} {}.{} ", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  // Where a file system counts whole seconds, as Lustre does, a small file can be rewritten unseen.
  if (status.st_ctim.tv_nsec == 0 && static_cast<std::size_t>(status.st_size) <= mebibyte &&
      ::access(path.c_str(), R_OK) == 0) {
    stamp += fingerprint(read_file(path));
  }
  return stamp;
}

fs::path cache_folder() {
  auto folder = current_context().cache;
  if (folder.empty()) {
    return folder;
  }
  std::error_code ignored;
  fs::create_directories((folder / "").parent_path().parent_path(), ignored);
  if (is_own_folder(folder)) {
    return folder;
  }
  folder /= fmt::format("user-{}", ::geteuid());
  return !fs::is_symlink(folder, ignored) && is_own_folder(folder) ? folder : fs::path();
}

std::string cached(const std::vector<std::string>& key, const std::function<std::string()>& build) {
  return cached_while_unchanged(key, [&] { return Built{build(), std::vector<std::string>{}}; });
}

std::string cached_while_unchanged(const std::vector<std::string>& key,
                                   const std::function<Built()>& build) {
  const auto folder = cache_folder();
  if (folder.empty()) {
    return build().bytes;
  }
  // An entry holds its inputs' names, an end mark, their state and the bytes.
  const std::string separator(1, '\0');
  const auto end_mark = separator + separator;
  const auto entry = folder / (fingerprint(join(key, separator) + end_mark) + ".compiled");
  if (const auto payload = load(entry)) {
    const auto names = std::string_view(*payload).substr(0, payload->find(end_mark));
    const auto head = std::string(names) + end_mark + state_of(split(names, separator));
    if (payload->starts_with(head)) {
      return payload->substr(head.size());
    }
  }
  timespec start{};
  ::clock_gettime(CLOCK_REALTIME, &start);
  auto [bytes, inputs] = build();
  if (inputs) {
    const auto state = state_of(*inputs);
    // Of a file that was saved meanwhile, the compiler may have read either version.
    if (std::ranges::none_of(*inputs,
                             [&](const auto& input) { return has_changed_since(start, input); })) {
      store(entry, join(*inputs, separator) + end_mark + state + bytes);
    }
  }
  return std::move(bytes);
}

}  // namespace ulpscope
