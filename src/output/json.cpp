#include "src/output/json_fields.h"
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

std::string on_one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Spreads the outer `levels` over lines, except for lists of plain values.
std::string spread(const Json& json, int levels, const std::string& indent) {
  if (levels == 0 || !json.is_structured() || json.empty() ||
      (json.is_array() && !json.front().is_structured())) {
    return on_one_line(json);
  }
  std::vector<std::string> members;
  for (const auto& [key, value] : json.items()) {
    members.push_back(indent + " " +
                      (json.is_array()
                           ? on_one_line(value)
                           : on_one_line(key) + ": " + spread(value, levels - 1, indent + " ")));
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

}  // namespace

std::string json_as_text(const Json& json) { return spread(json, 3, "") + "\n"; }

Json parse_json(const std::string& text) {
  require_limits(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error("not JSON: {}", message.substr(message.find(' ') + 1, 200));
  }
}

std::string command_of(const std::string& text) { return command_in(parse_json(text)); }

void require_record_of(std::string_view command, const Json& json) {
  const auto written_by = command_in(json);
  if (written_by.substr(0, written_by.find(' ')) != command) {
    throw Error("not a record of ulpscope {}; write one with --json", command);
  }
}

}  // namespace ulpscope
