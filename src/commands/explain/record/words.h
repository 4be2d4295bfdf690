#pragma once

#include "src/commands/explain/record/record.h"

namespace ulpscope::explain {

inline constexpr const char* meaning_of_ulp =
    "A ULP (unit in the last place) is the gap between neighbouring values.";

/// The bits at the cut, and what the rounding mode makes of them.
std::vector<Fact> rounding_facts(const Delivery& delivery, const std::string& rounding);

/// Such as "rounded up by 0.2 ULP" or "overflows".
std::string rounding_words(const Delivery& delivery);

/// What a sum loses: leading bits that cancel, or a whole term. Empty if nothing worth a mention.
std::string loss_in(const Step& step);

/// Such as "double precision (f64)", or the bare name of a format that has no other.
std::string format_words(const std::string& name);

/// What follows "rounding", such as "toward zero".
std::string direction_of(const std::string& rounding);

/// Opens an answer: "In double precision (f64)", with the rounding mode if it is not the usual one.
std::string in_format(const std::string& format, const Request& request);

/// A result with enough digits to tell it from its neighbours, and to show that 0.3f is not 0.3.
std::string number_text(const std::string& format, const std::string& bits);

/// A target, or a way of fusing, as the report names it.
std::string label_of(const Evaluation& outcome);

/// What the user typed, cut short if it would swamp a sentence.
std::string brief(const std::string& text, std::size_t most = 70);

/// The command that makes the request again, with `more` words at its end.
std::string command_with(const Request& request, const std::vector<std::string>& more);

/// Names, gathered by a text that is true of them, so that it is said only once.
using Groups = std::vector<std::pair<std::string, std::vector<std::string>>>;
void group(Groups& groups, const std::string& text, const std::string& name);

/// Such as "+0.2 ULP".
std::string signed_ulps(double error);

/// Keeps the first `most` characters of a long decimal, and its exponent.
std::string shortened(const std::string& decimal, std::size_t most);

}  // namespace ulpscope::explain
