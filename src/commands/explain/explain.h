#pragma once

#include "src/commands/explain/record/record.h"
#include "support/context.h"

namespace ulpscope::explain {

/// Throws for a request that makes no sense. A target that cannot run is listed under `skipped`.
Record run(const Request& request, Context& context);

}  // namespace ulpscope::explain
