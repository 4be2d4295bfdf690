#include "src/commands/audit/builds/same_math_change.h"

#include "device/same_math.h"

namespace ulpscope::audit {

bool is_for_same_math(std::string_view kind, bool is_of_call) {
  return kind == name_of(Kind::math_library) || kind == name_of(Kind::constant_folding) ||
         (kind == name_of(Kind::approximation) && is_of_call);
}

std::optional<std::array<FlagChange, 2>> same_math_changes(const TargetBuild& first,
                                                           const TargetBuild& second) {
  std::array<FlagChange, 2> changes;
  for (const int side : {0, 1}) {
    const TargetDescription& target = (side == 0 ? first : second).description();
    if (!same_math::can_apply_to(target)) {
      return std::nullopt;
    }
    if (!same_math::is_among(target.flags)) {
      changes[side].added = parse_target("any:same-math").flags_for(target.toolchain);
    }
  }
  return changes[0].empty() && changes[1].empty() ? std::nullopt : std::optional(changes);
}

}  // namespace ulpscope::audit
