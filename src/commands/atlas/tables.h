#pragma once

#include "src/commands/atlas/atlas_record.h"
#include "src/commands/atlas/published_errors.h"

// The tables of an atlas's page. One with no rows is left out.
namespace ulpscope::atlas {

/// Empty unless others have published a figure for this function of CUDA, in this mode.
std::optional<PublishedError> published_for(const AtlasRecord& record, const AtlasResult& result);

/// The largest error. A lower bound is cut off, so that it stays one.
std::string in_six_digits(const AtlasResult& result);

Sheet function_sheet(const AtlasRecord& record, const std::string& format);
Sheet mode_sheet(const AtlasRecord& record);
Sheet format_sheet(const AtlasRecord& record);
Sheet kind_sheet(const AtlasRecord& record);
Sheet tensor_sheet(const AtlasRecord& record);

}  // namespace ulpscope::atlas
