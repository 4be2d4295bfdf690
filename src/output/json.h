#pragma once

#include <string>

namespace ulpscope {

// Every command's record is written and read by these. A record names its `command`, and the
// record_json.cpp beside it instantiates them.

inline constexpr int record_schema = 1;

/// One result a line, so that records compare well as text.
template <class AnyRecord>
std::string record_as_json(const AnyRecord& record);

/// Throws, naming the place, unless `text` is a whole record of that command and of our schema.
template <class AnyRecord>
AnyRecord record_from_json(const std::string& text);

struct RecordHeading {
  std::string command;  // Empty for JSON that is no record.
  bool has_not_done;    // Version 1.0.0 did not write that key.
};

/// Throws for text that is not JSON, and for the schema of a later version.
RecordHeading heading_of(const std::string& text);

}  // namespace ulpscope
