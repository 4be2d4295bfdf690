#pragma once

#include "src/atlas/atlas_record.h"
#include "src/sweep/sweep_record.h"

namespace ulpscope {

AtlasResult condensed(const Result& result, const char* part);
AtlasResult condensed(const SweepResult& result, const char* part);

}  // namespace ulpscope
