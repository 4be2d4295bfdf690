#include "src/record/json.h"

#include "src/record/record_fields.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope {

std::string record_as_json(const Record& record) {
  Json json{{"schema", record_schema}, {"command", "check"}};
  json.update(JsonWriter::write(record));
  return json_as_text(json);
}

Record read_record(const std::filesystem::path& path) {
  const auto text = read_file(path);
  try {
    const auto json = parse_json(text);
    if (!json.contains("schema") || !json.contains("command") || json["command"] != "check") {
      throw Error("not a record of ulpscope check; write one with --json");
    }
    if (json["schema"] != record_schema) {
      throw Error("has schema {}, and this version reads {}; use a newer ulpscope",
                  excerpt(json["schema"].dump()), record_schema);
    }
    Record record;
    JsonReader::read(json, "record", record);
    return record;
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace ulpscope
