#pragma once

#include <string>

#include "src/record/record.h"

namespace ulpscope {

/// One row a result (RFC 4180), with a column of counts for each kind of deviation.
std::string record_as_csv(const Record& record);

}  // namespace ulpscope
