#pragma once

#include "src/commands/atlas/plan.h"

namespace ulpscope::atlas {

/// Pairs results by part, mode and subject, whatever the platforms. What `plan` asks for and only
/// `before` has is listed in `now` as skipped. Throws if nothing can be compared.
void compare_with_baseline(const Record& before, const std::string& file, const AtlasPlan& plan,
                           Record& now);

}  // namespace ulpscope::atlas
