#pragma once

#include "src/commands/audit/causes/diagnosis.h"

namespace ulpscope::audit {

/// The builds that run one function. Each is compared with the first.
struct BuildSet {
  const AuditedFunction& function;
  std::vector<Build*> builds;
  std::size_t compared;  // Any beyond these only finds endless loops before a GPU does.
  std::vector<SourceVariant> variants;
  std::optional<double> tolerance;

  Pair pair(std::size_t second, OutputRange outputs = {}) const {
    return {function, {builds[0], builds[second]}, outputs};
  }
  Reasons diagnose(std::size_t second, WordSpan point, OutputRange outputs) const {
    return audit::diagnose(pair(second, outputs), point, {variants[0], variants[second]});
  }
};

}  // namespace ulpscope::audit
