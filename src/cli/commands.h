#pragma once

#include "src/cli/options.h"

namespace ulpscope {

enum ExitStatus : std::uint8_t { nothing_found = 0, found_something = 1, could_not_do_it = 2 };

struct Command {
  std::string name;
  std::string summary;
  Options options{};
  std::string footer{};
  /// Runs once the options are stored, and owns what they refer to.
  std::function<ExitStatus()> run{};
  std::vector<Command> subcommands{};
  bool takes_signed_words = false;  // Such as -inf and -x*y, which would pass for options.
  /// If there is one, it takes all the words after "--" just as they are.
  std::vector<std::string>* passes_on = nullptr;
};

// Each is in a file of its name.
Command atlas_command();

Command audit_command();

Command bisect_command();

Command check_command();

Command explain_command();

Command report_command();

Command devices_command();

Command sweep_command();

Command trace_command();

Command diff_command();

Command vectors_command();

/// The program, with the commands as its subcommands.
Command all_commands();

}  // namespace ulpscope
