#include "src/commands/audit/builds/switches.h"

#include <algorithm>

namespace ulpscope::audit {

std::vector<FlagSwitch> switches_of(const Build& build) {
  return switches_for(build.documentation(), std::nullopt, build.traits(), build.vector_math());
}

std::optional<FlagSwitch> confirming_switch(const Build& build, Cause cause) {
  const CauseSwitch* row = facts_of(cause).tests.switch_of(build.description().toolchain);
  if (row != nullptr && row->scope == SwitchScope::confirmation_only) {
    return switch_for(build.documentation(), cause);
  }
  // One switch stops both kinds of flushing. That of a vector routine confirms no replay.
  const auto switches = switches_for(build.documentation(), std::nullopt, build.traits());
  const auto found = std::ranges::find(
      switches, cause == Cause::flushed_input ? Cause::flushed_result : cause, &FlagSwitch::cause);
  return found == switches.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> own_flags(const Build& build, const Build& other) {
  auto flags = build.recipe().spec.raw_flags;
  if (build.recipe().spec.has_mode("fast-math")) {
    flags.push_back(parse_target("any:fast-math").flags_for(build.description().toolchain).front());
  }
  const bool share_compiler = build.recipe().compiler == other.recipe().compiler;
  std::erase_if(flags, [&](const std::string& flag) {
    return flag == "-O2" || !flag.starts_with('-') || flag.starts_with("-I") ||
           flag.starts_with("-std=") || (share_compiler && other.documentation().has_flag(flag));
  });
  // A level or an instruction set only lets a compiler use what another flag permits.
  std::ranges::stable_partition(flags, [](const std::string& flag) {
    return flag == "-Ofast" || !(flag.starts_with("-O") || flag.starts_with("-m"));
  });
  return flags;
}

}  // namespace ulpscope::audit
