#pragma once

#include <filesystem>
#include <string>

#include "src/record/record.h"

namespace ulpscope {

/// One result a line, so that records compare well as text.
std::string record_as_json(const Record& record);

/// Throws, naming the file and the place, unless it holds a record of check that this version
/// reads.
Record read_record(const std::filesystem::path& path);

}  // namespace ulpscope
