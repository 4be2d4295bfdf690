#pragma once

#include <string_view>

#include "src/record/record.h"
#include "src/targets/target_runner.h"

namespace ulpscope {

std::string_view program_version();
std::string_view name_of(Origin origin);

/// This machine, as yet with no targets.
Environment describe_machine(std::uint64_t seed);

/// Adds what ran for a target whose modules are built, unless it is there already.
void add_target(Environment& environment, TargetRunner& runner);
void add_target(Environment& environment, const std::string& name, const TargetDescription& target,
                Traits traits = {}, const std::vector<std::string>& vector_math = {});

}  // namespace ulpscope
