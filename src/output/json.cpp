#include "src/output/json.h"

#include <nlohmann/json.hpp>

#include "src/output/json_mapping.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_keys = 4096;  // An ordered object is read in quadratic time.

/// A parser callback could do this too, but makes long lists quadratic.
void require_limits(const std::string& text) {
  std::vector<std::size_t> keys;  // Of each list or object that is open.
  bool in_string = false;
  for (std::size_t position = 0; position < text.size(); ++position) {
    const char byte = text[position];
    in_string = in_string != (byte == '"');
    if (in_string) {
      position += byte == '\\' ? 1 : 0;
    } else if (byte == '[' || byte == '{') {
      keys.push_back(0);
      if (keys.size() > deepest_nesting) {
        throw Error("nested deeper than the limit of {}", deepest_nesting);
      }
    } else if (!keys.empty() && (byte == ']' || byte == '}')) {
      keys.pop_back();
    } else if (!keys.empty() && byte == ':' && ++keys.back() > most_keys) {
      throw Error("an object has more keys than the limit of {}", with_commas(most_keys));
    }
  }
}

std::string one_line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Spreads the outer `levels` over lines, except for lists of plain values.
std::string spread(const Json& json, int levels, const std::string& indent) {
  if (levels == 0 || !json.is_structured() || json.empty() ||
      (json.is_array() && !json.front().is_structured())) {
    return one_line_of(json);
  }
  std::vector<std::string> members;
  for (const auto& [key, value] : json.items()) {
    members.push_back(indent + " " +
                      (json.is_array()
                           ? one_line_of(value)
                           : one_line_of(key) + ": " + spread(value, levels - 1, indent + " ")));
  }
  const std::string_view brackets = json.is_array() ? "[]" : "{}";
  return brackets[0] + ("\n" + join(members, ",\n") + "\n" + indent) + brackets[1];
}

std::string command_in(const Json& json) {
  if (!json.contains("schema") || !json.contains("command") || !json["command"].is_string()) {
    return "";
  }
  if (json["schema"] != record_schema) {
    throw Error("has schema {}, and this version reads {}; use a newer ulpscope",
                excerpt(json["schema"].dump()), record_schema);
  }
  return json["command"];
}

Json parse_json(const std::string& text) {
  require_limits(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error("not JSON: {}", message.substr(message.find(' ') + 1, 200));
  }
}

}  // namespace

std::string json_text(const std::function<void(const JsonOut&)>& write, bool on_one_line) {
  Json json;
  write(JsonOut(json));
  return on_one_line ? one_line_of(json) : spread(json, 3, "") + "\n";
}

void read_json_text(const std::string& text, std::string_view name, std::string_view command,
                    const std::function<void(const JsonIn&)>& read) {
  const auto json = parse_json(text);
  if (!command.empty()) {
    if (const auto written_by = command_in(json);
        written_by.substr(0, written_by.find(' ')) != command) {
      throw Error("not a record of ulpscope {}; write one with --json", command);
    }
  }
  read(JsonIn(json, name));
}

RecordHeading heading_of(const std::string& text) {
  const auto json = parse_json(text);
  return {command_in(json), json.contains("not_done")};
}

}  // namespace ulpscope
