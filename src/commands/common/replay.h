#pragma once

#include <string>
#include <vector>

#include "src/commands/common/result.h"

namespace ulpscope {

/// Quoted for a POSIX shell where they need it.
std::string shell_words(const std::vector<std::string>& words);

/// The same after "ulpscope".
std::string command_text(const std::vector<std::string>& words);

/// Adds the option and its value to a command's words, unless that value is the default.
void add_unless(std::vector<std::string>& words, const char* option, const std::string& value,
                const std::string& by_default);

/// An operation as an expression in a, b, c and d, such as "a*b + c" or "exp(a)".
std::string source_text(const std::string& op, std::size_t arity);

/// The words that have explain run one case on `targets`. `result` says what the case is of, and
/// `config` is the file that defines any of the targets.
std::vector<std::string> explain_words(const Result& result, const Witness& witness,
                                       const std::vector<std::string>& targets,
                                       const std::optional<std::string>& config);

}  // namespace ulpscope
