#pragma once

#include "src/commands/audit/record/record.h"
#include "src/output/label.h"

// Phrases that every form of an audit's report shares.
namespace ulpscope::audit {

inline constexpr const char* ulp_legend =
    "A ULP is the step from one floating-point number to the next.";

/// From here on, a count of ULPs is too large to mean much.
inline constexpr double many_ulps = 1e6;

/// The terminal needs --detail for a longer command.
inline constexpr std::size_t longest_command = 300;

/// Such as "x=[1,2],n=2", as --at reads it. Each decimal gives its bits back. With any other
/// separator than "," it is for a reader, and long arrays are shortened.
std::string inputs_text(const FunctionReport& function, const AuditWitness& witness,
                        std::string_view separator = ", ");

/// Such as "0x3dcccccd 0.1", in the format of the witness's output.
std::string value_text(const AuditWitness& witness, const std::string& bits);

/// Three digits, such as "0.5", "1,230" and "4.1e+09".
std::string error_text(double ulps);
std::string time_text(double nanoseconds);

/// Such as "12.5 ULP" and "over a billion ULP".
std::string ulps_text(double ulps);

/// A sentence with the cause's targets, what it does, and its documented name.
std::string cause_sentence(const CauseExplanation& cause);

/// For a sentence, such as "fused multiply-add" or "the GPU's exp".
std::string cause_name(const CauseExplanation& cause);

/// Such as "comes from fused multiply-add". There must be a cause.
std::string origin_text(const std::vector<CauseExplanation>& causes);

/// Such as "gcc", or with --against "f on gcc".
std::string label_of(const std::optional<std::string>& function, const std::string& target);

/// The same, and marked if it is a model.
std::string label_of(const AuditedTarget& target);

using OptionValues = std::pair<std::string, std::vector<std::string>>;

/// The command that audits the function again, on the inputs that `more` gives. `selector` is what
/// --function takes.
std::string replay_command(const FunctionRequest& request, const std::optional<std::string>& config,
                           const std::string& selector, const std::vector<OptionValues>& more);

}  // namespace ulpscope::audit
