#include "src/targets/config_file.h"

#include <algorithm>
#include <map>

#define TOML_ENABLE_FORMATTERS 0
// Its assertions fail on some malformed files, such as "[$a]", before it can refuse them.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope {

struct ConfigTable::Source {
  std::shared_ptr<const toml::table> file;
  const toml::table& table;
};

namespace {

using Strings = std::vector<std::string>;

template <class Located>
Error error_in(const Located& located, std::string_view message) {
  return Error("{}:{}: {}", located.source().path ? *located.source().path : "",
               located.source().begin.line, message);
}

std::string text_of(const toml::node& node, std::string_view key) {
  if (node.is_integer()) {
    return std::to_string(node.as_integer()->get());
  }
  if (!node.is_string()) {
    throw error_in(node, fmt::format("the values of {} must be strings", key));
  }
  return node.as_string()->get();
}

void refuse_keys_other_than(const Strings& known, const toml::table& table) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(known, key.str()) == 0) {
      throw error_in(key, fmt::format("'{}' is not a key here; the keys are {}", excerpt(key.str()),
                                      join(known, ", ")));
    }
  }
}

/// toml++ recurses once for each part of a dotted key, with no limit of its own.
void limit_dots(const std::string& text, const std::string& path) {
  constexpr std::size_t most_dots = 4096;
  std::size_t line = 1;
  std::size_t dots = 0;
  for (const char byte : text) {
    if (byte == '\n') {
      ++line;
      dots = 0;
    } else if (byte == '.') {
      ++dots;
    }
    if (dots > most_dots) {
      throw Error("{}:{}: the line has more dots than the limit of {}", path, line,
                  with_commas(most_dots));
    }
  }
}

std::shared_ptr<const toml::table> parse_file(const std::string& path) {
  const auto text = read_file(path, mebibyte);
  limit_dots(text, path);
  try {
    return std::make_shared<const toml::table>(toml::parse(text, path));
  } catch (const toml::parse_error& error) {
    throw error_in(error, error.description());
  }
}

}  // namespace

std::optional<std::string> ConfigTable::text(const char* key) {
  const auto* node = source_->table.get(known_.emplace_back(key));
  return node == nullptr ? std::nullopt : std::optional(text_of(*node, key));
}

std::optional<double> ConfigTable::amount(const char* key) {
  const auto* node = source_->table.get(known_.emplace_back(key));
  if (node != nullptr && !(node->value_or(-1.0) >= 0)) {
    throw error_in(*node, fmt::format("{} must be a number that is not negative", key));
  }
  return node == nullptr ? std::nullopt : node->value<double>();
}

Strings ConfigTable::list(const char* key) {
  const auto* node = source_->table.get(known_.emplace_back(key));
  Strings all;
  if (node != nullptr && node->is_array()) {
    std::ranges::transform(*node->as_array(), std::back_inserter(all),
                           [&](const toml::node& item) { return text_of(item, key); });
  } else if (node != nullptr && node->is_table()) {
    for (const auto& [name, value] : *node->as_table()) {
      all.push_back(std::string(name.str()) + "=" + text_of(value, key));
    }
  } else if (node != nullptr) {
    all.push_back(text_of(*node, key));
  }
  return all;
}

Strings ConfigTable::words(const char* key) {
  const auto all = list(key);
  return source_->table[key].is_string() ? split_words(all.front()) : all;
}

void ConfigTable::refuse_other_keys() const { refuse_keys_other_than(known_, source_->table); }

Error ConfigTable::error(std::string_view message) const {
  return error_in(source_->table, message);
}

ConfigFile read_config_file(const std::string& path) {
  const auto whole = parse_file(path);
  refuse_keys_other_than({"targets", "functions"}, *whole);
  const auto* targets = whole->get("targets");
  const auto* functions = whole->get("functions");
  if ((targets != nullptr && !targets->is_table()) ||
      (functions != nullptr && !functions->is_array())) {
    throw Error("{}: begin each target with [targets.NAME], and each function with [[functions]]",
                path);
  }
  const auto table_of = [&](const toml::node& node, std::string_view what) {
    if (!node.is_table()) {
      throw error_in(node, fmt::format("{} must be a table", what));
    }
    return ConfigTable(
        std::make_shared<ConfigTable::Source>(ConfigTable::Source{whole, *node.as_table()}));
  };
  const std::filesystem::path place(path);
  ConfigFile file{place.has_parent_path() ? place.parent_path() : "."};
  if (targets != nullptr) {
    std::map<toml::source_position, std::string> in_order;
    for (const auto& [key, node] : *targets->as_table()) {
      in_order.emplace(key.source().begin, key.str());
    }
    for (const auto& [position, name] : in_order) {
      file.targets.emplace_back(name, table_of(*targets->as_table()->get(name), "a target"));
    }
  }
  if (functions != nullptr) {
    for (const toml::node& node : *functions->as_array()) {
      file.functions.push_back(table_of(node, "each of [[functions]]"));
    }
  }
  return file;
}

}  // namespace ulpscope
