#pragma once

#include "src/commands/check/studies/study_run.h"

namespace ulpscope::check {

/// check --op matmul, for the targets that multiply whole matrices: cuBLAS and the models.
void study_products(StudyRun& run);

}  // namespace ulpscope::check
