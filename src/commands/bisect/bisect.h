#pragma once

#include "src/commands/bisect/request.h"
#include "support/context.h"

namespace ulpscope::bisect {

/// Throws if the project cannot be built or run. The context needs a `worker`.
Record run(const Options& options, Context& context);

}  // namespace ulpscope::bisect
