#pragma once

#include "src/commands/explain/record/explain_record.h"
#include "support/context.h"

namespace ulpscope::explain {

/// Throws for a request that makes no sense. A target that cannot run is listed under `skipped`.
ExplainRecord run(const ExplainRequest& request, Context& context);

}  // namespace ulpscope::explain
