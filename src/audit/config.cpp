#include "src/audit/config.h"

#include <algorithm>
#include <set>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "src/targets/platforms.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

template <class Located>
Error error_in(const Located& located, std::string_view message) {
  return Error("{}:{}: {}", located.source().path ? *located.source().path : "",
               located.source().begin.line, message);
}

/// A table that remembers which keys were asked for.
class Section {
 public:
  Section(const toml::node& node, std::string_view what) : table_(node.as_table()) {
    if (table_ == nullptr) {
      throw error_in(node, fmt::format("{} must be a table", what));
    }
  }

  const toml::node* find(const char* key) {
    known_.emplace_back(key);
    return table_->get(key);
  }

  std::optional<std::string> text(const char* key) {
    const auto* node = find(key);
    return node == nullptr ? std::nullopt : std::optional(text_of(*node, key));
  }

  std::optional<double> amount(const char* key) {
    const auto* node = find(key);
    if (node != nullptr && !(node->value_or(-1.0) >= 0)) {
      throw error_in(*node, fmt::format("{} must be a number that is not negative", key));
    }
    return node == nullptr ? std::nullopt : node->value<double>();
  }

  /// A list of strings or one string. A table gives KEY=VALUE for each of its members.
  Strings list(const char* key) {
    const auto* node = find(key);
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

  /// As `list`, but one string is split at its spaces.
  Strings words(const char* key) {
    const auto all = list(key);
    return all.size() == 1 && (*table_)[key].is_string() ? split_words(all.front()) : all;
  }

  void refuse_other_keys() const {
    for (const auto& [key, value] : *table_) {
      if (std::ranges::count(known_, key.str()) == 0) {
        throw error_in(key, fmt::format("'{}' is not a key here; the keys are {}",
                                        excerpt(key.str()), join(known_, ", ")));
      }
    }
  }

 private:
  static std::string text_of(const toml::node& node, std::string_view key) {
    if (node.is_integer()) {
      return std::to_string(node.as_integer()->get());
    }
    if (!node.is_string()) {
      throw error_in(node, fmt::format("the values of {} must be strings", key));
    }
    return node.as_string()->get();
  }

  const toml::table* table_;
  Strings known_;
};

TargetRecipe recipe_in(const toml::node& node, const std::string& name, const fs::path& folder) {
  Section section(node, "a target");
  const auto platform = section.text("platform");
  const auto compiler = section.words("compiler");
  if (platform.has_value() == !compiler.empty() || name.find_first_of(": ") != name.npos) {
    throw error_in(
        node, "a target needs a name with no colon or space, and either a compiler or a platform");
  }
  TargetRecipe recipe;
  try {
    recipe = platform ? recipe_for(*platform, {}) : TargetRecipe{parse_target("host"), compiler};
  } catch (const Error& error) {
    throw error_in(node, error.what());
  }
  recipe.spec.text = name;
  std::ranges::move(section.words("flags"), std::back_inserter(recipe.spec.raw_flags));
  recipe.launcher = {section.words("runner"), section.list("environment")};
  if (!recipe.is_cpu() &&
      !(recipe.launcher.runner.empty() && recipe.launcher.environment.empty())) {
    throw error_in(node, "only a CPU's target can have a runner or an environment");
  }
  for (Strings* command : {&recipe.compiler, &recipe.launcher.runner}) {
    if (!command->empty() && command->front().find('/') != std::string::npos) {
      command->front() = folder / command->front();
    }
  }
  section.refuse_other_keys();
  return recipe;
}

FunctionRequest function_in(const toml::node& node, const fs::path& folder) {
  Section section(node, "each of [[functions]]");
  const auto beside = [&](const std::optional<std::string>& path) {
    return path ? std::optional((folder / *path).lexically_normal().string()) : std::nullopt;
  };
  FunctionRequest request{
      beside(section.text("file")), section.list("function"),       section.text("expr"),
      section.text("format"),       section.list("include"),        section.list("define"),
      section.list("at"),           beside(section.text("inputs")), section.list("range"),
      section.list("length"),       section.text("spec"),           section.amount("max_ulp"),
      section.list("targets")};
  section.refuse_other_keys();
  if (request.file.has_value() == request.expr.has_value()) {
    throw error_in(node, "a function needs either a file or an expr");
  }
  for (auto& include : request.includes) {
    include = *beside(include);
  }
  return request;
}

/// toml++ recurses once for each part of a dotted key, with no limit of its own.
void limit_dots(const std::string& text, const std::string& path) {
  constexpr std::size_t most_dots = 4096;
  std::size_t line = 1;
  std::size_t dots = 0;
  for (const char byte : text) {
    line += byte == '\n' ? 1 : 0;
    dots = byte == '\n' ? 0 : dots + (byte == '.' ? 1 : 0);
    if (dots > most_dots) {
      throw Error("{}:{}: the line has more dots than the limit of {}", path, line,
                  with_commas(most_dots));
    }
  }
}

}  // namespace

Config read_config(const std::string& path) {
  const auto text = read_file(path, mebibyte);
  limit_dots(text, path);
  toml::table whole;
  try {
    whole = toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    throw error_in(error, error.description());
  }
  const auto folder = fs::path(path).has_parent_path() ? fs::path(path).parent_path() : ".";
  Section section(whole, "the file");
  const auto* targets = section.find("targets");
  const auto* functions = section.find("functions");
  section.refuse_other_keys();
  if ((targets != nullptr && !targets->is_table()) ||
      (functions != nullptr && !functions->is_array())) {
    throw Error("{}: begin each target with [targets.NAME], and each function with [[functions]]",
                path);
  }
  Config config;
  std::set<std::tuple<std::uint32_t, std::uint32_t, std::string>> in_order;
  if (targets != nullptr) {
    for (const auto& [key, node] : *targets->as_table()) {
      const std::string name(key.str());
      config.recipes[name] = recipe_in(node, name, folder);
      in_order.emplace(key.source().begin.line, key.source().begin.column, name);
    }
  }
  std::ranges::transform(in_order, std::back_inserter(config.targets),
                         [](const auto& one) { return std::get<2>(one); });
  if (functions != nullptr) {
    std::ranges::transform(*functions->as_array(), std::back_inserter(config.functions),
                           [&](const toml::node& node) { return function_in(node, folder); });
  }
  return config;
}

}  // namespace ulpscope
