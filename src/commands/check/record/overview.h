#pragma once

#include <array>

#include "src/commands/check/record/record.h"

// Which of a run's many results its answer and its first tables are about. A finding is never left
// out for any of these reasons.
namespace ulpscope::check {

/// The operations as a scientist thinks of them.
enum class Area : std::uint8_t { arithmetic, formulas, functions, conversions };

inline constexpr std::array all_areas{Area::arithmetic, Area::formulas, Area::functions,
                                      Area::conversions};

Area area_of(const std::string& op, const std::string& family);

/// For a sentence, such as "math functions".
std::string name_of(Area area);

/// Whether --op has the name of this operation or family.
bool was_named(const Request& request, const std::string& name);

/// Float and double, rounded to nearest, unless the user asked for other formats or roundings.
bool is_usual(const Request& request, const std::string& format, const std::string& rounding);

/// Of one operation at a time, in a usual format and rounding. An intrinsic is approximate by
/// request, and few programs convert to 8 bits, so those count only if they were asked for.
bool is_usual(const Request& request, const Result& result);

/// A model of an old GPU that the user did not ask for, and that runs only as a contrast.
bool is_museum_piece(const Record& record, const Compiler& compiler);

/// Those that the user named, or else the CPU and the GPU with their default flags.
bool is_main_target(const Record& record, const Compiler& compiler);

/// Such as "the CPU (host) and sm_90 (modelled H100)".
std::string targets_in_words(const Run<Record>& run, const std::vector<std::string>& targets);

/// Each outcome is a target and what follows "On the target, ". Targets with the same one share a
/// sentence.
std::string sentences_by_target(const Run<Record>& run,
                                const std::vector<std::pair<std::string, std::string>>& outcomes);

/// The kinds of deviation in `results` that change a number, as opposed to a flag, a NaN's bits or
/// what C leaves open.
std::vector<std::string> kinds_that_change_values(const std::vector<const Result*>& results);

/// Such as "fused multiply-add and extra precision".
std::string kinds_in_words(std::vector<std::string> kinds);

}  // namespace ulpscope::check
