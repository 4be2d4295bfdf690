#include "src/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "src/cli/completion.h"
#include "src/cli/man_page.h"
#include "src/targets/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope {
namespace {

void define(CLI::App& app, const Option& option) {
  using enum Option::Takes;
  if (option.takes == nothing) {
    app.add_flag_callback(option.names, [&option] { option.store(""); }, option.description);
    return;
  }
  if (option.takes == attached) {
    // CLI11 gives "true" for a flag without a value.
    app.add_flag(option.names, option.description)->each([&option](const std::string& value) {
      option.store(value == "true" ? "" : value);
    });
    return;
  }
  const auto store_each = [&option](const std::vector<std::string>& values) {
    std::ranges::for_each(values, option.store);
  };
  auto* added = option.takes == one
                    ? app.add_option_function(option.names, option.store, option.description)
                    : app.add_option_function<std::vector<std::string>>(option.names, store_each,
                                                                        option.description);
  added->type_name(option.value_name)->required(option.required);
  if (option.takes == repeated) {
    added->allow_extra_args(false);
  } else if (option.takes == comma_list) {
    added->delimiter(',');
  }
}

void define(CLI::App& app, const Command& command) {
  for (const auto& option : command.options.all()) {
    define(app, option);
  }
  app.footer(command.footer);
  app.require_subcommand(0, 1);
  for (const auto& subcommand : command.subcommands) {
    define(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand);
  }
}

const Command& chosen(const CLI::App& app, const Command& command) {
  for (const auto& subcommand : command.subcommands) {
    if (const auto* part = app.get_subcommand(subcommand.name); part->parsed()) {
      return chosen(*part, subcommand);
    }
  }
  return command;
}

/// Throws for the first word that nothing took. `path` is such as "ulpscope devices".
void refuse_leftovers(const CLI::App& app, const Command& command, const std::string& path) {
  auto leftovers = app.remaining();
  std::erase(leftovers, "--");
  if (!leftovers.empty()) {
    const auto word = excerpt(trim(leftovers.front()));
    if (word.starts_with('-')) {
      throw Error("no option {}; see '{} --help'", word.substr(0, word.find('=')), path);
    }
    if (const auto* detail = app.get_option_no_throw("--detail");
        detail != nullptr && detail->count() > 0) {
      throw Error("'{0}' was not expected; to see only its details, write --detail={0}", word);
    }
    if (command.passes_on != nullptr) {
      throw Error("'{0}' was not expected; put two dashes before the program, as in '{1} -- {0}'",
                  word, path);
    }
    if (command.run) {
      throw Error("'{}' was not expected; see '{} --help'", word, path);
    }
    std::vector<std::string> names;
    std::ranges::transform(command.subcommands, std::back_inserter(names), &Command::name);
    throw Error("no command '{}'; the commands are {}", word, join(names, ", "));
  }
  for (const auto& subcommand : command.subcommands) {
    refuse_leftovers(*app.get_subcommand(subcommand.name), subcommand,
                     path + " " + subcommand.name);
  }
}

/// In reverse, as CLI11 takes them. A space in front keeps a signed word from being an option.
std::vector<std::string> words_for(const Command& program, int argc, const char* const* argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  const auto command =
      std::ranges::find(program.subcommands, argc > 1 ? argv[1] : "", &Command::name);
  if (command != program.subcommands.end() && command->passes_on != nullptr) {
    const auto dashes = std::ranges::find(words, "--");
    command->passes_on->assign(dashes + (dashes == words.end() ? 0 : 1), words.end());
    words.erase(dashes, words.end());
  }
  for (auto& word : words) {
    const bool may_be_option = word.starts_with("--") || word == "-h" || word == "-" ||
                               (word.starts_with("-t") && word.find('(') == std::string::npos);
    if (command != program.subcommands.end() && command->takes_signed_words &&
        word.starts_with('-') && !may_be_option) {
      word.insert(0, " ");
    }
  }
  std::ranges::reverse(words);
  return words;
}

}  // namespace

ExitStatus run_command_line(const Command& program, int argc, const char* const* argv) {
  // What follows it is an unfinished command line, which CLI11 would refuse.
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    write_file("-", completions_for(program, {argv + 2, argv + argc}));
    return nothing_found;
  }
  CLI::App app(program.summary, program.name);
  bool wants_man_page = false;
  app.add_flag("--man-page", wants_man_page, "Write the man page, in roff");
  app.set_version_flag("--version", fmt::format("{} {}", program.name, program_version()));
  define(app, program);
  try {
    app.parse(words_for(program, argc, argv));
  } catch (const CLI::CallForVersion& version) {
    write_file("-", std::string(version.what()) + "\n");
    return nothing_found;
  } catch (const CLI::Success&) {
    write_file("-", app.help());
    return nothing_found;
  } catch (const CLI::ParseError& error) {
    // A misspelt option also leaves out what it was meant to give, so it is the better thing to
    // name.
    refuse_leftovers(app, program, program.name);
    throw Error("{}; see --help", error.what());
  }
  if (wants_man_page) {
    write_file("-", man_page_of(program));
    return nothing_found;
  }
  const Command& command = chosen(app, program);
  if (!command.run) {
    throw Error("name a command\n{}", app.help());
  }
  return command.run();
}

}  // namespace ulpscope
