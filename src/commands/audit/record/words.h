#pragma once

#include "src/commands/audit/record/record.h"
#include "src/output/label.h"

// Phrases that every form of an audit's report shares.
namespace ulpscope::audit {

/// Such as "x=[1,2],n=2", as --at reads it. Each decimal gives its bits back.
std::string inputs_text(const FunctionReport& function, const AuditWitness& witness,
                        std::string_view separator = ", ");

/// Such as "0x3dcccccd 0.1", in the format of the witness's output.
std::string value_text(const AuditWitness& witness, const std::string& bits);

/// Three digits, such as "0.5", "1,230" and "4.1e+09".
std::string error_text(double ulps);
std::string time_text(double nanoseconds);

/// The kind of cause, its targets, what it does, and whether the standard permits it.
std::string cause_sentence(const CauseExplanation& cause);

/// Such as "gcc", or with --against "f on gcc".
std::string label_of(const std::optional<std::string>& function, const std::string& target);

using OptionValues = std::pair<std::string, std::vector<std::string>>;

/// The command that audits the function again, on the inputs that `more` gives. `selector` is what
/// --function takes.
std::string replay_command(const FunctionRequest& request, const std::optional<std::string>& config,
                           const std::string& selector, const std::vector<OptionValues>& more);

}  // namespace ulpscope::audit
