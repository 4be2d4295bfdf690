#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The values that a shell may offer for an option.
namespace ulpscope {

/// Given what is typed of a value so far. Those that do not begin with it are dropped later.
using Choices = std::function<std::vector<std::string>(std::string_view typed)>;

/// `names` are separated by spaces.
Choices among(std::string names);

std::vector<std::string> format_choices(std::string_view typed);
std::vector<std::string> rounding_choices(std::string_view typed);
/// Also ties away from zero, which only the reference has.
std::vector<std::string> reference_rounding_choices(std::string_view typed);
std::vector<std::string> method_choices(std::string_view typed);
std::vector<std::string> model_choices(std::string_view typed);
std::vector<std::string> operation_choices(std::string_view typed);
/// Also the families and the studies, as `check --op` takes them.
std::vector<std::string> subject_choices(std::string_view typed);

/// Platforms; once the platform is settled, its modes too, and after a '+' the other modes.
/// No driver is asked, so numbered devices are offered only as far as they are typed.
std::vector<std::string> target_choices(std::string_view typed);

}  // namespace ulpscope
