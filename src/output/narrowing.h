#pragma once

#include "src/output/document.h"

namespace ulpscope {

/// The verdict, and those findings, rows and other blocks that mention every word of some topic. A
/// title counts for all that stands under it.
Document narrowed(const Document& document, const std::vector<Topic>& topics);

}  // namespace ulpscope
