#pragma once

#include <filesystem>

#include "src/output/json.h"
#include "support/error.h"
#include "support/files.h"

namespace ulpscope {

/// As `record_from_json`, and its messages name the file.
template <class AnyRecord>
AnyRecord read_record(const std::filesystem::path& path) {
  const auto text = read_file(path);
  try {
    return record_from_json<AnyRecord>(text);
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace ulpscope
