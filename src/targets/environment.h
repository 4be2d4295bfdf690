#pragma once

#include <string_view>

#include "src/targets/environment_record.h"
#include "src/targets/operation_build.h"

namespace ulpscope {

std::string_view program_version();
std::string_view name_of(Origin origin);

/// This machine, as yet with no targets.
Environment describe_machine(std::uint64_t seed);

/// These add a target, unless it is there already. A build's groups are compiled if they are not
/// yet, and that of operations also says when it detects tininess.
void add_target(Environment& environment, const std::string& name, const TargetDescription& target);
void add_target(Environment& environment, const TargetBuild& build);
void add_target(Environment& environment, const OperationBuild& build);

}  // namespace ulpscope
