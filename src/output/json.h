#pragma once

#include <string>

namespace ulpscope {

// Every command's record is written and read by these. A record names its `command`, and the one
// file that lists its keys instantiates them; see json_fields.h.

inline constexpr int record_schema = 1;

/// One result a line, so that records compare well as text.
template <class AnyRecord>
std::string record_as_json(const AnyRecord& record);

/// Throws, naming the place, unless `text` is a whole record of that command and of our schema.
template <class AnyRecord>
AnyRecord record_from_json(const std::string& text);

/// The command that wrote a record; empty for other JSON. Throws for a schema of a later version.
std::string command_of(const std::string& text);

}  // namespace ulpscope
