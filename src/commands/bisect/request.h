#pragma once

#include <filesystem>

#include "src/commands/bisect/record/record.h"
#include "src/commands/diff/diff.h"

namespace ulpscope::bisect {

enum class Depth : std::uint8_t { files, causes, lines };

struct Options {
  Request request;  // Its limits, variables and lines to ignore are filled in from `comparing`.
  diff::Options comparing;
  std::optional<std::string> config;
  Words also_copied;
  Words reports;  // The files that the caller will write, which are no part of the project.
  std::optional<double> timeout;
  Depth depth = Depth::lines;
  std::filesystem::path folder;  // Where the commands run; the current one if it is empty.
};

/// Splits a command into words. Throws if it needs a shell.
Words words_of_command(const char* option, const std::string& text);

/// The request as the record keeps it.
Request full_request(const Options& options);

}  // namespace ulpscope::bisect
