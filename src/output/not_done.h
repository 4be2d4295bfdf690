#pragma once

#include <optional>
#include <string>
#include <vector>

// What was asked for and not done makes a run's status 2. These put it in the forms of any
// command's record, so that none of them can pass for a complete run.
namespace ulpscope {

/// Adds the key not_done to the text of a record.
std::string json_with_not_done(std::string json, const std::vector<std::string>& not_done);

/// Absent for a record without that key.
std::optional<std::vector<std::string>> not_done_in(const std::string& json);

/// Adds a suite whose one case is an error, unless all was done.
std::string junit_with_not_done(std::string junit, const std::vector<std::string>& not_done);

}  // namespace ulpscope
