#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"

namespace ulpscope {

/// One table of ulpscope.toml, which remembers the keys that were asked for. A key or value that is
/// wrong throws an error that names its line.
class ConfigTable {
 public:
  std::optional<std::string> text(const char* key);
  std::optional<double> amount(const char* key);

  /// A list of strings or one string. A table gives KEY=VALUE for each of its members.
  std::vector<std::string> list(const char* key);

  /// As `list`, but one string is split at its spaces.
  std::vector<std::string> words(const char* key);

  void refuse_other_keys() const;
  Error error(std::string_view message) const;

  struct Source;
  explicit ConfigTable(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

 private:
  std::shared_ptr<const Source> source_;
  std::vector<std::string> known_;
};

/// The tables are in the file's order.
struct ConfigFile {
  std::filesystem::path folder;  // Where its paths start from.
  std::vector<std::pair<std::string, ConfigTable>> targets{};
  std::vector<ConfigTable> functions{};
};

ConfigFile read_config_file(const std::string& path);

}  // namespace ulpscope
