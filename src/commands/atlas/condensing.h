#pragma once

#include "src/commands/atlas/record.h"
#include "src/commands/sweep/record/record.h"

namespace ulpscope::atlas {

AtlasResult condensed(const Result& result, const char* part);
AtlasResult condensed(const sweep::SweepResult& result, const char* part);

}  // namespace ulpscope::atlas
