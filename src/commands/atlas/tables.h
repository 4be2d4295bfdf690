#pragma once

#include "src/commands/atlas/published_errors.h"
#include "src/commands/atlas/record.h"

// The tables of an atlas's page. One with no rows is left out.
namespace ulpscope::atlas {

/// Empty unless others have published a figure for this function of CUDA, in this mode.
std::optional<PublishedError> published_for(const Record& record, const AtlasResult& result);

/// The largest error. A lower bound is cut off, so that it stays one.
std::string in_six_digits(const AtlasResult& result);

Sheet function_sheet(const Record& record, const std::string& format);
Sheet mode_sheet(const Record& record);

Sheet division_sheet(const Record& record);
Sheet format_sheet(const Record& record);
Sheet kind_sheet(const Record& record);
Sheet tensor_sheet(const Record& record);

}  // namespace ulpscope::atlas
