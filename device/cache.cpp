#include "device/cache.h"

#include <optional>

#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

/// Covers the name too, so that an entry copied over another is noticed.
std::string checksum(const fs::path& entry, std::string_view payload) {
  return fingerprint(entry.filename().string() + fingerprint(payload));
}

std::optional<std::string> load(const fs::path& entry) {
  try {
    const auto stored = read_file(entry);
    auto payload = stored.substr(std::min(stored.size(), checksum(entry, "").size()));
    if (stored.starts_with(checksum(entry, payload))) {
      return payload;
    }
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void store(const fs::path& entry, const std::string& payload) {
  std::error_code ignored;
  fs::create_directories(entry.parent_path(), ignored);
  try {
    write_file(entry, checksum(entry, payload) + payload);
  } catch (const Error&) {
    return;  // The next run builds it again.
  }
}

}  // namespace

fs::path cache_folder() {
  if (const auto chosen = environment_variable("ULPSCOPE_CACHE_DIR"); !chosen.empty()) {
    return chosen;
  }
  if (const auto base = environment_variable("XDG_CACHE_HOME"); !base.empty()) {
    return fs::path(base) / "ulpscope";
  }
  return environment_variable("HOME") + "/.cache/ulpscope";
}

std::string cached(const std::vector<std::string>& key, const std::function<std::string()>& build) {
  const auto entry = cache_folder() / fingerprint(join(key, std::string_view("\0", 1)));
  if (auto payload = load(entry)) {
    return std::move(*payload);
  }
  auto payload = build();
  store(entry, payload);
  return payload;
}

}  // namespace ulpscope
