#pragma once

#include "src/output/json_mapping.h"

// Defines what json.h declares. Each command instantiates these once, in its record_json.cpp.

namespace ulpscope {

template <class AnyRecord>
std::string record_as_json(const AnyRecord& record) {
  const auto write = [&](const JsonOut& out) {
    out.add_member("schema").put(record_schema);
    out.add_member("command").put(std::string(AnyRecord::command));
    for_each_key(const_cast<AnyRecord&>(record), KeyWriter{out});
  };
  return json_text(write, false);
}

template <class AnyRecord>
AnyRecord record_from_json(const std::string& text) {
  AnyRecord record;
  read_json_text(text, "record", AnyRecord::command,
                 [&](const JsonIn& in) { read_json(in, record); });
  return record;
}

}  // namespace ulpscope
