#pragma once

#include "src/commands/audit/record/record.h"
#include "support/context.h"

namespace ulpscope::audit {

/// The files that the request would read, so that no output replaces one.
std::vector<std::string> files_read_by(const Request& request);

/// Throws `Error` for a request that cannot be begun. After Ctrl-C it returns what is done.
Record run(const Options& options, Context& context);

}  // namespace ulpscope::audit
