#include "src/cli/completion.h"

#include <algorithm>
#include <map>

#include "support/text.h"

namespace ulpscope {
namespace {

using Takes = Option::Takes;
using Candidates = std::map<std::string, std::string>;  // Each with its description.

/// Where the words so far have led.
class Position {
 public:
  explicit Position(const Command& program) : command_(&program) {}

  const Command& command() const { return *command_; }
  bool needs_value() const { return needs_value_; }
  bool may_name_command() const { return open_ == nullptr && positionals_ == 0; }

  const Option* option_named(std::string_view name) const {
    const auto& options = command_->options.all();
    const auto found = std::ranges::find_if(options, [&](const Option& option) {
      return std::ranges::count(split(option.names, ","), name) > 0;
    });
    return found == options.end() ? nullptr : &*found;
  }

  /// What a plain word would be a value of; null if nothing takes one.
  const Option* receiver() const {
    if (open_ != nullptr) {
      return open_;
    }
    auto filled = positionals_;
    for (const Option& option : command_->options.all()) {
      if (option.is_positional() && (option.takes_many() || filled-- == 0)) {
        return &option;
      }
    }
    return nullptr;
  }

  void pass(const std::string& word) {
    const auto subcommand = std::ranges::find(command_->subcommands, word, &Command::name);
    if (needs_value_) {
      needs_value_ = false;
      open_ = open_->takes_many() ? open_ : nullptr;
    } else if (word.starts_with('-')) {
      const Option* option = option_named(word);
      needs_value_ = option != nullptr && option->needs_value();
      open_ = needs_value_ ? option : nullptr;
    } else if (may_name_command() && subcommand != command_->subcommands.end()) {
      command_ = &*subcommand;
    } else if (open_ == nullptr) {
      ++positionals_;
    }
  }

 private:
  const Command* command_;
  const Option* open_ = nullptr;  // The option that is still taking values.
  bool needs_value_ = false;
  std::size_t positionals_ = 0;
};

std::string answer(const Candidates& candidates, const std::string& typed) {
  std::string text = "words\n";
  for (const auto& [word, description] : candidates) {
    if (word.starts_with(typed)) {
      text += word + (description.empty() ? "" : "\t" + join(split(description), " ")) + "\n";
    }
  }
  return text;
}

Candidates options_of(const Command& command, bool is_program) {
  Candidates candidates{{"--help", "Show the options"}};
  if (is_program) {
    candidates["--version"] = "Show the version";
    candidates["--man-page"] = "Write the man page";
  }
  for (const Option& option : command.options.all()) {
    for (const auto& name : split(option.is_positional() ? "" : option.names, ",")) {
      candidates[name] = option.description;
    }
  }
  return candidates;
}

/// Empty unless the option's values are paths.
std::string path_kind(const Option& option) {
  const auto name = option.value_name.substr(0, option.value_name.find(' '));
  if (name == "FOLDER") {
    return "folders\n";
  }
  return name == "FILE" || name == "PATH" || name == "RECORD" ? "files\n" : "";
}

/// The value begins at `start` in `typed`.
Candidates values_of(const Option& option, const std::string& typed, std::size_t start) {
  if (option.value_name.ends_with(',')) {
    start = std::max(start, typed.rfind(',') + 1);
  }
  const bool spells_them_out = option.value_name.find('|') != std::string::npos;
  Candidates candidates;
  for (const auto& value : option.choices ? option.choices(typed.substr(start))
                                          : split(spells_them_out ? option.value_name : "", "|")) {
    candidates.emplace(typed.substr(0, start) + value, "");
  }
  return candidates;
}

}  // namespace

std::string completions_for(const Command& program, const std::vector<std::string>& words) {
  const std::string typed = words.empty() ? "" : words.back();
  Position position(program);
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    position.pass(words[index]);
  }
  const Command& command = position.command();
  const bool is_option = typed.starts_with('-') && !position.needs_value();
  const auto start = is_option ? typed.find('=') + 1 : 0;
  const Option* receiver = nullptr;
  if (!is_option) {
    receiver = position.receiver();
  } else if (start > 0) {
    receiver = position.option_named(typed.substr(0, start - 1));
  }
  if (receiver != nullptr && !path_kind(*receiver).empty()) {
    return path_kind(*receiver);
  }
  auto candidates = receiver != nullptr ? values_of(*receiver, typed, start) : Candidates{};
  if (position.may_name_command()) {
    for (const Command& subcommand : command.subcommands) {
      candidates[subcommand.name] = subcommand.summary;
    }
  }
  if (is_option || (receiver == nullptr && candidates.empty())) {
    candidates.merge(options_of(command, &command == &program));
  }
  return answer(candidates, typed);
}

}  // namespace ulpscope
