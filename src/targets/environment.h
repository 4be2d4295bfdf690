#pragma once

#include <string_view>

#include "src/targets/environment_record.h"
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

/// Says which C library an added target ran with, unless `libm` is empty. That of the first such
/// target is also the environment's own.
void set_c_library(Environment& environment, const std::string& target, const std::string& libm);

}  // namespace ulpscope
