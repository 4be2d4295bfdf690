#include "src/commands/bisect/request.h"

#include "src/arrays/text/pattern.h"
#include "src/commands/diff/record/words.h"
#include "support/error.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope::bisect {

Words words_of_command(const char* option, const std::string& text) {
  // Quotes and backslashes protect what a shell would act on.
  static const Pattern for_a_shell(
      R"(('[^']*'|\\.|"(\\.|[^"\\])*")(*SKIP)(*F)|[|&;<>`*]|\$[\w({]|(?<!\S)~)");
  if (const auto found = for_a_shell.find(text)) {
    throw Error(
        "{} starts one program, with no shell to act on '{}'; repeat --build for several "
        "commands, or write {} \"sh -c '...'\"",
        option, excerpt(*found), option);
  }
  auto words = split_words(text, Backslash::escapes);
  if (words.empty() || words.front() == "cd") {
    throw Error("{} needs a program to start, such as 'make -C src' or './model input'", option);
  }
  return words;
}

Request full_request(const Options& options) {
  Request request = options.request;
  request.ignore = options.comparing.reading[0].ignore;
  request.only = options.comparing.only;
  request.skip = options.comparing.skip;
  for (const auto& [limit, pattern, value] : options.comparing.tolerances) {
    request.limits.push_back(fmt::format("{} {}{}", diff::option_for(limit),
                                         pattern.empty() ? "" : pattern + "=", value));
  }
  return request;
}

}  // namespace ulpscope::bisect
