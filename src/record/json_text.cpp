#include "src/record/json_fields.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr int deepest_nesting = 32;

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

}  // namespace

std::string json_as_text(const Json& json) { return spread(json, 3, "") + "\n"; }

Json parse_json(const std::string& text) {
  // A parser callback could limit the depth too, but makes long lists quadratic.
  int depth = 0;
  bool in_string = false;
  for (std::size_t position = 0; position < text.size() && depth <= deepest_nesting; ++position) {
    const char byte = text[position];
    position += in_string && byte == '\\' ? 1 : 0;
    in_string = in_string != (byte == '"');
    depth += in_string ? 0 : byte == '[' || byte == '{' ? 1 : byte == ']' || byte == '}' ? -1 : 0;
  }
  if (depth > deepest_nesting) {
    throw Error("nested deeper than the limit of {}", deepest_nesting);
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error("not JSON: {}", message.substr(message.find(' ') + 1, 200));
  }
}

}  // namespace ulpscope
